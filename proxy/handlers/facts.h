#pragma once

#include "codec/messages/describe_configs.h"
#include "interceptors/facts.h"

namespace topicgate {

[[nodiscard]] inline policy::Fact fact_of(const codec::DescribeConfigsResponse::Result& result) {
  constexpr std::int8_t set_on_topic = 1;
  constexpr std::int8_t set_nowhere = 5;
  policy::Fact fact{result.error_code, result.error_message.value_or("")};
  for (const auto& config : result.configs) {
    fact.configs[config.name] = {config.value, config.config_source == set_on_topic,
                                 config.config_source == set_nowhere};
  }
  return fact;
}

}  // namespace topicgate
