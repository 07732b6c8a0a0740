#include "interceptors/repair.h"

#include <algorithm>

#include "interceptors/requests/requests.h"
#include "interceptors/storage/data_loss.h"

namespace topicgate::policy {
namespace {

ConfigEntry entry_for(const Change& change) {
  return {change.key, change.new_value, change.new_value ? Operation::set : Operation::remove};
}

// Moves to `repair` the changes that cannot or may not be made, and gives their keys.
std::vector<std::string> set_aside(const std::vector<Change>& changes, const ExistingTopic& topic,
                                   DecisionBuilder& builder, bool allow_data_loss, Repair& repair) {
  ConfigChange whole{.name = std::string(topic.name)};
  for (const Change& change : changes) {
    if (!is_count(change.key)) whole.configs.push_back(entry_for(change));
  }
  ConfigChange rest = whole;
  std::erase_if(rest.configs, [](const ConfigEntry& entry) { return is_storage_key(entry.key); });
  TopicDraft changed(whole, builder, &topic.described);
  TopicDraft before_storage_keys(rest, builder, &topic.described);
  const std::vector<DataLoss> losses =
      allow_data_loss ? std::vector<DataLoss>{} : find_data_loss(changed);

  std::vector<std::string> keys;
  for (const Change& change : changes) {
    const std::string value = change.new_value.value_or("");
    const std::string obstacle = is_count(change.key)
                                     ? "it is not a config"
                                     : storage_obstacle(change.key, value, before_storage_keys);
    const auto loss = std::ranges::find(losses, change.key, &DataLoss::key);
    if (!obstacle.empty()) {
      repair.unmendable.push_back(
          {change.setting, change.key,
           fmt::format("{} cannot be set to {}: {}.", change.key, value, obstacle), change.source});
    } else if (loss != losses.end()) {
      repair.drops_data.push_back({change.setting, change.key, loss->reason, change.source});
    } else {
      continue;
    }
    keys.push_back(change.key);
  }
  return keys;
}

}  // namespace

Repair plan_repair(const Policy& policy, const ExistingTopic& topic, const Inquiry& inquiry,
                   bool allow_data_loss) {
  Inquiry thorough = inquiry;
  thorough.all_violations = true;
  thorough.may_ask = false;
  DecisionBuilder builder(policy.options(), thorough);
  Decision decision = scan_topic(policy, topic, thorough);
  Repair repair{.unmendable = std::move(decision.violations)};
  // Other changes may depend on one that is set aside, as tiering does on the end of compaction.
  for (;;) {
    const auto keys = set_aside(decision.changes, topic, builder, allow_data_loss, repair);
    if (keys.empty()) break;
    thorough.fixed_keys.insert(thorough.fixed_keys.end(), keys.begin(), keys.end());
    decision = scan_topic(policy, topic, thorough);
  }
  repair.changes = std::move(decision.changes);
  std::ranges::transform(repair.changes, std::back_inserter(repair.entries), entry_for);
  return repair;
}

}  // namespace topicgate::policy
