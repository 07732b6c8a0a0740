#include "proxy/cli/offline.h"

#include "codec/errors.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/options.h"
#include "proxy/cli/question.h"

namespace topicgate::cli {

// "Unsupported" lets the policy assume the cluster's defaults. A topic has none to assume.
policy::Fact offline_fact(const policy::Need& need) {
  return {need.kind == policy::Need::Kind::topic_configs ? codec::error::unknown_server_error
                                                         : codec::error::unsupported_version,
          "explain connects to the cluster only with --cluster"};
}

policy::Fact imagined_topic(const policy::Policy& policy,
                            const std::vector<policy::ConfigEntry>& configs) {
  const policy::Options& options = policy.options();
  policy::Fact topic;
  for (const policy::TopicKey& key : policy::topic_keys()) {
    if (!key.fixed_default.empty()) topic.configs[std::string(key.name)].value = key.fixed_default;
  }
  for (const policy::Profile* source : {&options.saved_profile, &options.stated_profile}) {
    for (const auto& [key, value] : source->topic_defaults) {
      if (!policy::is_count(key)) topic.configs[key].value = value;
    }
  }
  for (const policy::ConfigEntry& entry : configs)
    topic.configs[entry.key] = {.value = entry.value, .is_override = true};
  return topic;
}

policy::Fact imagined_new_topic(const policy::Policy& policy, const std::string& name) {
  const policy::Decision created =
      decide(policy, {.item = policy::NewTopic{name}, .caller_known = false}, {offline_fact});
  if (created.outcome == policy::Outcome::refused) return imagined_topic(policy, {});
  return imagined_topic(policy, created.configs);
}

}  // namespace topicgate::cli
