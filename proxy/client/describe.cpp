#include "proxy/client/describe.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "codec/errors.h"
#include "proxy/client/cluster_client.h"

namespace topicgate {
namespace {

policy::DynamicLevel dynamic_level_of(std::int8_t source) {
  constexpr std::int8_t set_on_broker = 2;
  constexpr std::int8_t set_on_cluster = 3;
  if (source == set_on_broker) return policy::DynamicLevel::broker;
  return source == set_on_cluster ? policy::DynamicLevel::cluster : policy::DynamicLevel::none;
}

}  // namespace

policy::Fact fact_of(const codec::DescribeConfigsResponse::Result& result) {
  constexpr std::int8_t set_on_topic = 1;
  constexpr std::int8_t set_nowhere = 5;
  policy::Fact fact{result.error_code, result.error_message.value_or("")};
  for (const auto& config : result.configs) {
    fact.configs[config.name] = {config.value, config.config_source == set_on_topic,
                                 config.config_source == set_nowhere,
                                 dynamic_level_of(config.config_source)};
  }
  return fact;
}

void describe_all(ClusterClient& client, policy::ResourceKind kind,
                  std::span<const std::string> names, const FactHandler& handler) {
  constexpr std::size_t batch_size = 500;  // a reply of about 1 MB
  while (!names.empty()) {
    const auto batch = names.first(std::min(batch_size, names.size()));
    names = names.subspan(batch.size());

    codec::DescribeConfigsRequest request;
    for (const std::string& name : batch) {
      request.resources.push_back({static_cast<std::int8_t>(kind), name});
    }
    // Kafka moves the results that it refuses to the end, so they are matched by name.
    std::map<std::string, policy::Fact> facts;
    for (const auto& result : client.call(codec::Api::describe_configs, request).results) {
      facts.emplace(result.resource_name, fact_of(result));
    }
    const policy::Fact unanswered{codec::error::unknown_server_error, "the broker gave no result"};
    for (const std::string& name : batch) {
      handler(name, std::move(facts.try_emplace(name, unanswered).first->second));
    }
  }
}

policy::Fact describe_one(ClusterClient& client, policy::ResourceKind kind,
                          const std::string& name) {
  policy::Fact described;
  describe_all(client, kind, {&name, 1}, [&](const std::string& /*name*/, policy::Fact fact) {
    described = std::move(fact);
  });
  return described;
}

std::string failure_text(const policy::Fact& fact) {
  return fmt::format("error {}{}{}", fact.error_code, fact.error_message.empty() ? "" : ": ",
                     fact.error_message);
}

}  // namespace topicgate
