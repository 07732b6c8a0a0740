#include "interceptors/rules/enforcement.h"

#include <algorithm>
#include <set>

#include "interceptors/core/inheritance.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/values.h"
#include "interceptors/rules/limits.h"

namespace topicgate::policy {
namespace {

void put_rule_value(const Rule& rule, std::string_view verb, const std::string& key,
                    const std::string& value, Draft& draft, DecisionBuilder& builder) {
  if (same_value(key, draft.get(key), value)) return;
  const Origin origin{source_of(rule), setting_of(rule, verb, key)};
  draft.put(key, value, origin);
  builder.step(origin.source, true, "sets {}={} ({})", key, value, origin.setting);
}

void judge_assignments(const Rules& rules, std::span<const std::int32_t> assigned_replicas,
                       DecisionBuilder& builder) {
  const auto partitions = static_cast<std::int32_t>(assigned_replicas.size());
  judge_counts(rules, keys::partitions, {&partitions, 1}, builder);
  judge_counts(rules, keys::replication_factor, assigned_replicas, builder);
}

bool sets_forbidden_key(const NewTopicDraft& draft, std::string_view key) {
  if (!is_count(key)) return draft.configs.get(key).has_value();
  // Every existing topic has counts, whether or not its creator gave them.
  return draft.existing == nullptr && (draft.counts.get(key) || !draft.assigned_replicas.empty());
}

// Whether the rule's answer to what `change` does to the limited `key` turns on the topic's config.
bool limit_needs_topic(const Rule& rule, const std::string& key, const ConfigChange& change,
                       DecisionBuilder& builder) {
  if (change.replaces_all) return true;
  const auto total_key = total_retention_key(key);
  if (total_key && find_entry(change, *total_key) != nullptr) return true;
  const ConfigEntry* entry = find_entry(change, key);
  if (entry == nullptr) return false;
  if (entry->operation == Operation::remove) {
    static_cast<void>(inherited_value(key, nullptr, builder));
  }
  if (entry->operation != Operation::set) return true;
  // A value out of bounds stands if the topic has it already.
  const std::string value = entry->value.value_or("");
  return follows_total_retention(key, value) || find_breach(rule, key, value);
}

}  // namespace

void shape_new_topic(const Rules& rules, NewTopicDraft& draft, DecisionBuilder& builder) {
  const auto target_of = [&draft](std::string_view key) -> Draft* {
    if (!is_count(key)) return &draft.configs;
    if (key == keys::partitions && draft.partitions_unknown) return nullptr;
    return draft.assigned_replicas.empty() ? &draft.counts : nullptr;
  };
  for (const Rule* rule : rules) {
    if (rule->deny) {
      refuse_by(*rule,
                fmt::format("This topic may not be created ({}).", setting_of(*rule, "deny")),
                builder);
      return;
    }
    for (const auto& [key, value] : rule->defaults) {
      if (Draft* target = target_of(key); target != nullptr && !target->get(key)) {
        put_rule_value(*rule, "default", key, value, *target, builder);
      }
    }
    for (const auto& [key, value] : rule->forced) {
      if (Draft* target = target_of(key)) {
        put_rule_value(*rule, "force", key, value, *target, builder);
      }
    }
  }
}

void judge_new_topic(const Rules& rules, const NewTopicDraft& draft,
                     const LeftToChain& left_to_chain, DecisionBuilder& builder) {
  const bool assigned = !draft.assigned_replicas.empty();
  for (const Rule* rule : rules) {
    if (builder.refused()) return;
    for (const std::string& key : rule->forbidden) {
      if (sets_forbidden_key(draft, key) && !left_to_chain(key)) {
        refuse_forbidden(*rule, key, builder);
      }
    }
    for (const std::string& key : limited_keys(*rule)) {
      if (is_count(key) ? assigned : left_to_chain(key)) continue;
      if (key == keys::partitions && draft.partitions_unknown) continue;
      const Draft& values = is_count(key) ? draft.counts : draft.configs;
      judge_key(*rule, key, values.configs(), draft.existing, builder);
    }
  }
  if (assigned) judge_assignments(rules, draft.assigned_replicas, builder);
}

void judge_counts(const Rules& rules, std::string_view key, std::span<const std::int32_t> counts,
                  DecisionBuilder& builder) {
  const std::string name(key);
  const auto forcing = std::find_if(rules.rbegin(), rules.rend(), [&name](const Rule* rule) {
    return rule->forced.contains(name);
  });
  for (const std::int32_t count : std::set<std::int32_t>(counts.begin(), counts.end())) {
    if (builder.refused()) return;
    const std::string value = std::to_string(count);
    if (forcing != rules.rend()) {
      const Rule& rule = **forcing;
      if (const std::string& forced = rule.forced.at(name); !same_value(key, value, forced)) {
        refuse_by(rule,
                  fmt::format("{}={} differs from the forced {} ({}).", key, value, trim(forced),
                              setting_of(rule, "force", key)),
                  builder);
      }
    }
    for (const Rule* rule : rules) {
      if (limited_keys(*rule).contains(name)) judge_value(*rule, name, value, builder);
    }
  }
}

bool rules_need_topic(const Rules& rules, const ConfigChange& change, DecisionBuilder& builder) {
  bool needed = false;
  for (const Rule* rule : rules) {
    for (const auto& [key, value] : rule->forced) {
      if (is_count(key)) continue;
      const ConfigEntry* entry = find_entry(change, key);
      needed |= entry != nullptr ? entry->operation != Operation::set : change.replaces_all;
    }
    for (const std::string& key : rule->forbidden) {
      const ConfigEntry* entry = find_entry(change, key);
      needed |= !is_count(key) && entry != nullptr && entry->operation != Operation::remove;
    }
    for (const std::string& key : limited_keys(*rule)) {
      needed |= !is_count(key) && limit_needs_topic(*rule, key, change, builder);
    }
  }
  return needed;
}

void shape_alteration(const Rules& rules, const Alteration& alteration, Draft& draft,
                      DecisionBuilder& builder) {
  for (const Rule* rule : rules) {
    for (const auto& [key, value] : rule->forced) {
      if (!is_count(key) && (alteration.writes(key) || draft.has_edited(key))) {
        put_rule_value(*rule, "force", key, value, draft, builder);
      }
    }
  }
}

void judge_alteration(const Rules& rules, const Alteration& alteration, const Draft& draft,
                      const LeftToChain& left_to_chain, DecisionBuilder& builder) {
  const auto changes = [&](std::string_view key) {
    return !is_count(key) && !same_value(key, alteration.before(key), draft.get(key)) &&
           !left_to_chain(key);
  };
  const auto changes_with_total = [&](std::string_view key) {
    const auto total_key = total_retention_key(key);
    if (!total_key || !changes(*total_key)) return false;
    const auto local = draft.get(key) ? draft.get(key) : inherited_now(alteration.topic(), key);
    return local && follows_total_retention(key, *local);
  };
  for (const Rule* rule : rules) {
    if (builder.refused()) return;
    for (const std::string& key : rule->forbidden) {
      if (draft.get(key) && changes(key)) refuse_forbidden(*rule, key, builder);
    }
    for (const std::string& key : limited_keys(*rule)) {
      if (changes(key) || changes_with_total(key)) {
        judge_key(*rule, key, draft.configs(), alteration.topic(), builder);
      }
    }
  }
}

}  // namespace topicgate::policy
