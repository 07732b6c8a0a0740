#include "interceptors/chain/forced_keys.h"

#include <algorithm>

#include "interceptors/core/inheritance.h"
#include "interceptors/kafka/errors.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/values.h"
#include "interceptors/text.h"

namespace topicgate::policy {
namespace {

bool may_end_compaction(const ConfigEntry& entry) {
  if (entry.key != keys::cleanup_policy) return false;
  return entry.operation != Operation::set || !has_compact(entry.value.value_or(""));
}

bool could_act_on(const Interceptor::Traits& traits, const ConfigEntry& entry) {
  const bool sets = entry.operation == Operation::set;
  if (entry.key == traits.forced_key) {
    return !sets || !same_value(entry.key, entry.value, traits.forced_value);
  }
  if (entry.key == traits.undone_by) return sets && is_true(entry.value);
  return traits.acts_when_compaction_ends && may_end_compaction(entry);
}

Refusal would_undo(const Interceptor::Traits& traits, std::string_view key,
                   std::string_view value) {
  return {error::policy_violation,
          fmt::format("{}={} is not allowed: topicgate keeps {}={} in effect on this topic because "
                      "of {}.",
                      key, excerpt(value), traits.forced_key, traits.forced_value, traits.setting)};
}

// For a topic that `interceptor` matches and that has its key.
void keep_key(const Interceptor& interceptor, const Alteration& alteration, Draft& draft,
              DecisionBuilder& builder) {
  const Interceptor::Traits& traits = interceptor.traits();
  const std::string_view key = traits.forced_key;
  if (const auto asked = alteration.asked(key);
      asked && !same_value(key, asked, traits.forced_value)) {
    builder.refuse(traits.name, would_undo(traits, key, *asked));
  } else if (is_true(draft.get(traits.undone_by)) &&
             !is_true(alteration.before(traits.undone_by))) {
    builder.refuse(traits.name, would_undo(traits, traits.undone_by, "true"));
  } else if ((alteration.before(key) || draft.get(key)) &&
             !same_value(key, draft.get(key), traits.forced_value)) {
    draft.put(key, traits.forced_value, interceptor.origin());
  }
}

}  // namespace

bool chain_needs_topic(const Chain& chain, const ConfigChange& change, const Options& options) {
  return std::ranges::any_of(chain, [&](const auto& link) {
    if (!link->disabled_by().empty()) return false;
    const bool could_act = options.force_on_alter || change.replaces_all ||
                           std::ranges::any_of(change.configs, [&](const ConfigEntry& entry) {
                             return could_act_on(link->traits(), entry);
                           });
    return could_act && link->match_name(change.name).match != Match::no;
  });
}

void keep_forced_keys(const Chain& chain, const Alteration& alteration, Draft& draft,
                      DecisionBuilder& builder) {
  const Options& options = builder.options();
  const Fact* const existing = alteration.topic();
  const auto view = [&](const ConfigSet& configs) {
    return view_of(alteration.name(), configs, existing, builder.profile());
  };
  const TopicView before = view(alteration.before());
  const bool compaction_ends = before.compacted && !view(draft.configs()).compacted;

  for (const auto& link : chain) {
    const Interceptor::Traits& traits = link->traits();
    if (builder.skips(traits.name)) continue;
    const bool has_key = same_value(traits.forced_key, live_value(*existing, traits.forced_key),
                                    traits.forced_value);
    if (compaction_ends && traits.acts_when_compaction_ends && !options.force_on_alter) {
      if (accept_match(*link, match_topic(*link, view(draft.configs())), builder)) {
        apply_interceptor(*link, draft, builder);
      }
    } else if (has_key || !link->disabled_by().empty()) {
      if (accept_match(*link, match_topic(*link, before), builder)) {
        keep_key(*link, alteration, draft, builder);
      }
    } else {
      builder.step(traits.name, false, "the topic has no {}={} to keep", traits.forced_key,
                   traits.forced_value);
    }
  }
  if (options.force_on_alter && !builder.refused()) {
    run_chain(chain, view(draft.configs()), draft, builder);
  }
}

}  // namespace topicgate::policy
