#include "interceptors/core/inheritance.h"

#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/values.h"

namespace topicgate::policy {

std::optional<std::string_view> live_value(const Fact& fact, std::string_view key) {
  return fact.value(key);
}

ConfigSet overrides_of(const Fact& topic) {
  ConfigSet overrides;
  for (const auto& [key, live] : topic.configs) {
    if (live.is_override && live.value) overrides.emplace(key, *live.value);
  }
  return overrides;
}

std::optional<std::string_view> inherited_now(const Fact* topic, std::string_view key) {
  if (topic == nullptr) return std::nullopt;
  const auto found = topic->configs.find(key);
  if (found == topic->configs.end() || found->second.is_override) return std::nullopt;
  return found->second.value;
}

std::optional<std::string> inherited_value(std::string_view key, const Fact* topic,
                                           DecisionBuilder& builder) {
  if (const auto value = inherited_now(topic, key)) return std::string(*value);
  if (key == keys::diskless && builder.profile().diskless_by_default == true) return "true";

  const TopicKey* known = find_topic_key(key);
  if (known == nullptr) return std::nullopt;
  if (known->broker_keys.front().name.empty()) return std::string(known->fixed_default);

  const auto stated = value_in(builder.options().stated_profile.topic_defaults, key);
  if (stated) return std::string(*stated);
  const auto value = value_in(builder.full_profile().topic_defaults, key);
  return builder.waiting() ? std::nullopt : std::optional<std::string>(value);
}

}  // namespace topicgate::policy
