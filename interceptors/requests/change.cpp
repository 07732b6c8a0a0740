#include <algorithm>
#include <set>

#include "interceptors/chain/forced_keys.h"
#include "interceptors/dlq/dlq_keys.h"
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

// In Decision::decided_by, for an item that could not be judged.
constexpr std::string_view lookup_source = "lookup";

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
    if (known != nullptr && known->type != ValueType::list && !is_dlq_key(entry.key)) {
      return refusal(error::invalid_config, "is not a list, so APPEND and SUBTRACT do not apply");
    }
  }
  return std::nullopt;
}

// Null if the item has been put off or refused.
const Fact* describe_topic(const std::string& name, DecisionBuilder& builder) {
  const Need need{Need::Kind::topic_configs, name};
  const Fact* topic = builder.fact(need);
  if (topic == nullptr || topic->error_code == 0) return topic;
  builder.refuse(lookup_source, failed_lookup(need, *topic));
  return nullptr;
}

void explain_idle_chain(const Chain& chain, DecisionBuilder& builder) {
  for (const auto& link : chain) {
    if (!builder.explaining() || builder.skips(link->traits().name)) continue;
    static_cast<void>(
        accept_match(*link, passes("the change cannot affect a key that it forces"), builder));
  }
}

// On what the client asks for, or on what the rules' forced values make of it.
bool chain_may_act(const ConfigChange& change, const Rules& rules, const Chain& chain,
                   const Options& options) {
  if (chain_needs_topic(chain, change, options)) return true;
  ConfigChange forced{change.kind, change.name};
  for (const Rule* rule : rules) {
    for (const auto& [key, value] : rule->forced) {
      if (find_entry(change, key) != nullptr) forced.configs.push_back({key, value});
    }
  }
  return !forced.configs.empty() && chain_needs_topic(chain, forced, options);
}

// The entries to send.
std::vector<ConfigEntry> decide_topic_change(const ConfigChange& change, const Chain& chain,
                                             DecisionBuilder& builder) {
  const Rules rules = select_rules(change.name, builder);
  const bool chain_acts =
      !builder.refused() && chain_may_act(change, rules, chain, builder.options());
  const bool needs_topic = rules_need_topic(rules, change, builder) || chain_acts;
  const Fact* topic = needs_topic ? describe_topic(change.name, builder) : nullptr;
  if (builder.refused() || (needs_topic && topic == nullptr)) {
    explain_idle_chain(chain, builder);
    return {};
  }

  const Alteration alteration(change, topic);
  Draft draft(alteration.asked());
  shape_alteration(rules, alteration, draft, builder);
  if (chain_acts) {
    keep_forced_keys(chain, alteration, draft, builder);
  } else {
    explain_idle_chain(chain, builder);
  }
  if (!rules.empty() && draft.drops_a_key()) {  // a second pass, as for a new topic
    shape_alteration(rules, alteration, draft, builder);
    keep_forced_keys(chain, alteration, draft, builder);
  }
  // The rules judge last here, or they would refuse the deletion of a key that the chain puts back.
  const TopicView result = view_of(change.name, draft.configs(), topic, builder.profile());
  const auto left_to_chain = [&](std::string_view key) {
    const Interceptor* forcing = find_forcing(chain, result, key);
    return forcing != nullptr && same_value(key, draft.get(key), forcing->traits().forced_value);
  };
  judge_alteration(rules, alteration, draft, left_to_chain, builder);

  // Another spelling of the value that the client asked for is not worth a rewrite.
  std::vector<Edit> edits = draft.edits();
  std::erase_if(edits, [](const Edit& edit) {
    return same_value(edit.change.key, edit.change.old_value, edit.change.new_value);
  });
  for (const Edit& edit : edits) builder.record(edit);
  return alteration.entries_with(edits);
}

}  // namespace

Decision decide_change(const ConfigChange& change, const Chain& chain, DecisionBuilder& builder) {
  const Options& options = builder.options();
  const bool is_topic = change.kind == ResourceKind::topic;
  if (!is_topic && change.kind != ResourceKind::broker && change.kind != ResourceKind::group) {
    return builder.finish(change.configs);
  }

  // No topic has an illegal name, so the broker is certain to refuse a change to one.
  const bool is_governed = is_topic && topic_name_fault(change.name).empty();
  const bool has_dlq_key = options.dlq_level != DlqLevel::off &&
                           std::ranges::any_of(change.configs, is_dlq_key, &ConfigEntry::key);
  if (has_dlq_key || (is_governed && shapes_topics(chain, options))) {
    if (auto refusal = find_malformed_entry(change)) {
      builder.refuse(malformed_source, std::move(*refusal));
    }
  }
  validate_dlq(change.kind, change.name, change.configs, builder);
  return builder.finish(is_governed ? decide_topic_change(change, chain, builder) : change.configs);
}

}  // namespace topicgate::policy
