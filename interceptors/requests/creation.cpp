#include <algorithm>
#include <set>

#include "interceptors/core/inheritance.h"
#include "interceptors/dlq/validator.h"
#include "interceptors/kafka/errors.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/topic_names.h"
#include "interceptors/kafka/values.h"
#include "interceptors/requests/requests.h"
#include "interceptors/rules/enforcement.h"
#include "interceptors/text.h"

namespace topicgate::policy {
namespace {

void refuse_malformed_topic(const NewTopic& topic, const Chain& chain, DecisionBuilder& builder) {
  // No regex sees an illegal name, so a policy that has any cannot let it through.
  const std::string_view fault = topic_name_fault(topic.name);
  if (!fault.empty() && shapes_topics(chain, builder.options())) {
    builder.refuse(malformed_source,
                   {error::invalid_topic,
                    fmt::format("Topic name '{}' is invalid: {}.", excerpt(topic.name), fault)});
  }
  const auto null =
      std::ranges::find_if(topic.configs, [](const ConfigEntry& entry) { return !entry.value; });
  if (null != topic.configs.end()) {
    builder.refuse(malformed_source,
                   {error::invalid_config,
                    fmt::format("The topic config {} has a null value.", excerpt(null->key))});
  }
}

NewTopicDraft draft_of(const NewTopic& topic, const Fact* existing) {
  ConfigSet configs;
  for (const ConfigEntry& entry : topic.configs) configs[entry.key] = entry.value.value_or("");
  ConfigSet counts;
  if (topic.assigned_replicas.empty()) {
    if (topic.partitions != -1) counts.emplace(keys::partitions, std::to_string(topic.partitions));
    if (topic.replication_factor != -1) {
      counts.emplace(keys::replication_factor, std::to_string(topic.replication_factor));
    }
  }
  return {Draft(std::move(configs)), Draft(std::move(counts)), topic.assigned_replicas, existing,
          topic.partitions_unknown};
}

// The client's keys in the client's order, then the added ones.
std::vector<ConfigEntry> entries_of(const NewTopic& topic, const Draft& draft) {
  std::vector<ConfigEntry> entries;
  std::set<std::string_view> listed;
  const auto list = [&](const std::string& key) {
    const auto value = draft.get(key);
    if (value && listed.insert(key).second) entries.push_back({key, std::string(*value)});
  };
  for (const ConfigEntry& entry : topic.configs) list(entry.key);
  for (const Edit& edit : draft.edits()) list(edit.change.key);
  return entries;
}

std::int32_t count_of(const ConfigSet& counts, std::string_view key, std::int32_t sent) {
  return static_cast<std::int32_t>(
      parse_integer(value_in(counts, key).value_or("")).value_or(sent));
}

// In a scan, a value that the topic has already, if only by inheritance, is no finding.
bool holds_already(const Change& change, const Fact* existing) {
  return existing != nullptr && change.new_value &&
         same_value(change.key, change.new_value, live_value(*existing, change.key));
}

void run_rules_and_chain(std::string_view name, const Rules& rules, const Chain& chain,
                         NewTopicDraft& draft, DecisionBuilder& builder) {
  shape_new_topic(rules, draft, builder);
  const TopicView view = view_of(name, draft.configs.configs(), draft.existing, builder.profile());
  const auto left_to_chain = [&](std::string_view key) {
    const Interceptor* forcing = find_forcing(chain, view, key);
    const auto asked = draft.configs.get(key);
    return forcing != nullptr && (!asked || same_value(key, asked, forcing->traits().forced_value));
  };
  judge_new_topic(rules, draft, left_to_chain, builder);
  run_chain(chain, view, draft.configs, builder);
}

}  // namespace

Decision decide_creation(const NewTopic& topic, const Fact* existing, const Chain& chain,
                         DecisionBuilder& builder) {
  refuse_malformed_topic(topic, chain, builder);
  NewTopicDraft draft = draft_of(topic, existing);

  const Rules rules = select_rules(topic.name, builder);
  run_rules_and_chain(topic.name, rules, chain, draft, builder);
  // An interceptor that drops a key has turned the request into another one. The rules get to see
  // that too, or diskless.enable=false would be a way round a rule on remote.storage.enable.
  if (!rules.empty() && !builder.refused() && draft.configs.drops_a_key()) {
    run_rules_and_chain(topic.name, rules, chain, draft, builder);
  }

  std::vector<ConfigEntry> entries = entries_of(topic, draft.configs);
  validate_dlq(ResourceKind::topic, topic.name, entries, builder);

  for (const Edit& edit : draft.counts.edits()) builder.record(edit);
  for (const Edit& edit : draft.configs.edits()) {
    if (!holds_already(edit.change, existing)) builder.record(edit);
  }
  const auto count = [&](std::string_view key, std::int32_t sent, auto set_on_broker) {
    sent = count_of(draft.counts.configs(), key, sent);
    if (sent != -1 || !topic.auto_created) return sent;
    const Profile& profile = builder.full_profile();
    return profile.*set_on_broker == false ? sent : count_of(profile.topic_defaults, key, sent);
  };
  const auto partitions = count(keys::partitions, topic.partitions, &Profile::sets_partitions);
  const auto replication_factor =
      count(keys::replication_factor, topic.replication_factor, &Profile::sets_replication_factor);
  return builder.finish(std::move(entries), partitions, replication_factor);
}

}  // namespace topicgate::policy
