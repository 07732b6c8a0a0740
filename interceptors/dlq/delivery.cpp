#include "interceptors/dlq/delivery.h"

#include <fmt/format.h>

#include "interceptors/dlq/dlq_keys.h"
#include "interceptors/kafka/errors.h"
#include "interceptors/kafka/values.h"
#include "interceptors/text.h"

namespace topicgate::policy {

std::string missing_prefix_fault(std::string_view name, std::string_view prefix) {
  if (name.starts_with(prefix)) return {};
  return fmt::format("the name does not start with the prefix '{}' ({})", excerpt(prefix),
                     keys::dlq_prefix);
}

std::string dlq_topic_fault(const Fact& topic, bool auto_create) {
  if (topic.error_code == error::unknown_topic) {
    if (auto_create) return {};
    return fmt::format("the topic does not exist and {} is false", keys::dlq_auto_create);
  }
  if (is_true(topic.value(keys::dlq_topic_enable))) return {};
  return fmt::format("the topic does not have {}=true", keys::dlq_topic_enable);
}

}  // namespace topicgate::policy
