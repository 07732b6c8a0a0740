#include <algorithm>
#include <set>

#include "interceptors/chain/forced_keys.h"
#include "interceptors/dlq/dlq_keys.h"
#include "interceptors/dlq/in_use.h"
#include "interceptors/dlq/validator.h"
#include "interceptors/kafka/errors.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/topic_names.h"
#include "interceptors/kafka/values.h"
#include "interceptors/requests/requests.h"
#include "interceptors/rules/enforcement.h"
#include "interceptors/storage/storage.h"
#include "interceptors/text/utf8.h"

namespace topicgate::policy {
namespace {

bool edits_list(const ConfigEntry& entry) {
  return entry.operation == Operation::append || entry.operation == Operation::subtract;
}

// A rewrite could make such an item valid, and brokers before 3.2 accept some of them as they are.
std::optional<Refusal> find_malformed_entry(const ConfigChange& change) {
  std::set<std::string_view> seen;
  for (const ConfigEntry& entry : change.configs) {
    const auto refusal = [&entry](std::int16_t code, std::string_view fault) {
      return Refusal{code, fmt::format("The config {} {}.", excerpt(entry.key), fault)};
    };
    if (!seen.insert(entry.key).second) {
      return refusal(error::invalid_request, "is named more than once");
    }
    if (entry.operation == Operation::remove) continue;
    if (!entry.value) return refusal(error::invalid_request, "has a null value");
    if (entry.operation == Operation::set) continue;
    if (!edits_list(entry)) return refusal(error::invalid_request, "has an unknown operation");
    const TopicKey* known = find_topic_key(entry.key);
    if (known != nullptr && known->domain.type != ValueType::list && !is_dlq_key(entry.key)) {
      return refusal(error::invalid_config, "is not a list, so APPEND and SUBTRACT do not apply");
    }
  }
  return std::nullopt;
}

// The request's entries, altered so that the policy's edits hold as well.
std::vector<ConfigEntry> edited_entries(const ConfigChange& item, TopicDraft& topic) {
  std::vector<ConfigEntry> entries = item.configs;
  for (const Change& change : topic.edits()) {
    topic.builder().record(change);
    const auto sent = std::ranges::find(entries, change.key, &ConfigEntry::key);
    // A key that is left out is deleted by AlterConfigs, and left as it is by
    // IncrementalAlterConfigs.
    const bool silence_suffices =
        item.replaces_all ? !change.new_value
                          : topic.has_description() &&
                                same_value(change.key, change.new_value, topic.stored(change.key));
    ConfigEntry wanted{change.key, change.new_value,
                       change.new_value ? Operation::set : Operation::remove};
    if (sent == entries.end()) {
      if (!silence_suffices) entries.push_back(std::move(wanted));
    } else if (silence_suffices && (!change.new_value || sent->operation == Operation::remove)) {
      entries.erase(sent);
    } else {
      *sent = std::move(wanted);
    }
  }
  // What was judged has to be what takes effect, so such a list goes as a SET of the result.
  for (ConfigEntry& entry : entries) {
    const auto judged = topic.list_results().find(entry.key);
    if (!edits_list(entry) || judged == topic.list_results().end()) continue;
    const Origin origin = normalization();
    topic.builder().record({entry.key, entry.value, judged->second, origin.setting, origin.source});
    entry = {entry.key, judged->second};
  }
  return entries;
}

// A reassignment sets and clears throttles, and no data should start to move because of that.
bool changes_only_throttles(const ConfigChange& item, TopicDraft& topic) {
  if (!item.replaces_all) {
    return !item.configs.empty() &&
           std::ranges::all_of(item.configs, is_throttle_key, &ConfigEntry::key);
  }
  const Fact* described = topic.description();
  if (described == nullptr) return false;
  std::set<bool> kinds;
  const auto note = [&](std::string_view key) {
    if (topic.changes(key)) kinds.insert(is_throttle_key(key));
  };
  for (const ConfigEntry& entry : item.configs) note(entry.key);
  for (const auto& [key, live] : described->configs) note(key);
  return kinds == std::set{true};
}

bool starts_migration(const ConfigChange& item, const Chain& chain, TopicDraft& topic) {
  const auto may_match = [&item](const auto& link) {
    return link->disabled_by().empty() && link->match_name(item.name).match != Match::no;
  };
  return topic.builder().options().force_on_alter && !topic.builder().done() &&
         std::ranges::any_of(chain, may_match) && !changes_only_throttles(item, topic);
}

void run_rules_and_chain_on_change(const ConfigChange& item, const Stages& stages,
                                   TopicDraft& topic) {
  const bool migrates = starts_migration(item, stages.chain, topic);
  const Rules rules = apply_rules(stages.rules, topic);
  keep_forced_keys(stages.chain, topic, migrates);
  if (!rules.empty() && topic.drops_a_key()) {  // a second pass, as for a new topic
    set_values_again(rules, topic);
    keep_forced_keys(stages.chain, topic, migrates);
  }
  fit_storage(topic, migrates);
  // The rules judge last here, or they would refuse the deletion of a key that the chain puts back.
  const auto left_to_chain = [&](std::string_view key) {
    return is_left_to_chain(key, stages.chain, topic);
  };
  judge_by_rules(rules, topic, left_to_chain);
  judge_result_by_rules(rules, topic, left_to_chain);
}

}  // namespace

Decision decide_item(const ConfigChange& item, const Stages& stages, DecisionBuilder& builder) {
  const bool is_topic = item.kind == ResourceKind::topic;
  if (!is_topic && item.kind != ResourceKind::broker && item.kind != ResourceKind::group) {
    return builder.finish(item.configs);
  }

  // No topic has an illegal name, so the broker is certain to refuse a change to one.
  const bool is_governed = is_topic && topic_name_fault(item.name).empty();
  const bool has_dlq_key = builder.options().dlq_level != DlqLevel::off &&
                           std::ranges::any_of(item.configs, is_dlq_key, &ConfigEntry::key);
  if (has_dlq_key || (is_governed && stages.shape_topics())) {
    if (auto refusal = find_malformed_entry(item)) {
      builder.refuse(malformed_source, std::move(*refusal));
    }
  }
  validate_dlq(item, builder);
  if (item.kind == ResourceKind::broker) guard_dlq_cluster(item, builder);
  if (!is_governed) return builder.finish(item.configs);

  TopicDraft topic(item, builder);
  run_rules_and_chain_on_change(item, stages, topic);
  guard_dlq_topic(topic);
  return builder.finish(edited_entries(item, topic));
}

}  // namespace topicgate::policy
