#include "interceptors/chain/chain.h"

#include <algorithm>

#include "interceptors/chain/classic_remote_storage_force.h"
#include "interceptors/chain/diskless_fallback.h"
#include "interceptors/chain/diskless_force.h"
#include "interceptors/core/inheritance.h"

namespace topicgate::policy {

Chain make_chain(const Options& options) {
  Chain chain;
  chain.push_back(std::make_unique<DisklessFallback>(options));
  chain.push_back(std::make_unique<DisklessForce>(options));
  chain.push_back(std::make_unique<ClassicRemoteStorageForce>(options));
  return chain;
}

bool is_active(const Chain& chain) {
  return std::ranges::any_of(chain, [](const auto& link) { return link->disabled_by().empty(); });
}

TopicView view_of(std::string_view name, const ConfigSet& configs, const Fact* existing,
                  const Profile& profile) {
  const auto effective = [&](std::string_view key) {
    const auto own = value_in(configs, key);
    return own ? own : inherited_now(existing, key);
  };
  const auto cleanup_policy = effective(keys::cleanup_policy);
  const auto diskless = effective(keys::diskless);
  return {
      .name = name,
      .configs = configs,
      .compacted =
          cleanup_policy
              ? has_compact(*cleanup_policy)
              : has_compact(value_in(profile.topic_defaults, keys::cleanup_policy).value_or("")),
      .diskless = diskless ? is_true(diskless) : profile.diskless_by_default.value_or(false),
  };
}

TopicMatch match_topic(const Interceptor& interceptor, const TopicView& topic) {
  if (const auto setting = interceptor.disabled_by(); !setting.empty()) return passes(setting);
  const TopicMatch by_config = interceptor.match_config(topic);
  return by_config.match == Match::yes ? interceptor.match_name(topic.name) : by_config;
}

const Interceptor* find_forcing(const Chain& chain, const TopicView& topic, std::string_view key) {
  const auto forces_key = [key](const auto& link) { return link->traits().forced_key == key; };
  if (std::ranges::none_of(chain, forces_key)) return nullptr;  // spares the regexes
  for (const auto& link : chain) {
    const Match match = match_topic(*link, topic).match;
    if (match != Match::no) return match == Match::yes && forces_key(link) ? link.get() : nullptr;
  }
  return nullptr;
}

bool accept_match(const Interceptor& interceptor, const TopicMatch& result,
                  DecisionBuilder& builder) {
  const std::string_view name = interceptor.traits().name;
  const bool matched = result.match == Match::yes;
  if (result.match == Match::gave_up) {
    builder.refuse(name, regex_gave_up(result.reason));
  } else if (!interceptor.disabled_by().empty()) {
    builder.step(name, false, "not in the chain: {}", interceptor.disabled_by());
  } else if (result.regex != nullptr) {
    builder.step(name, matched, "{} ({})", result.reason, result.regex->pattern());
  } else {
    builder.step(name, matched, "{}", result.reason);
  }
  return matched;
}

void apply_interceptor(const Interceptor& interceptor, Draft& draft, DecisionBuilder& builder) {
  const Interceptor::Traits& traits = interceptor.traits();
  if (auto refusal = interceptor.apply(draft)) {
    builder.refuse(traits.name, std::move(*refusal));
  } else if (!traits.undone_by.empty() && is_true(draft.get(traits.undone_by))) {
    builder.warn(fmt::format("{}=true undoes the {}={} that {} forces.", traits.undone_by,
                             traits.forced_key, traits.forced_value, traits.setting));
  }
}

void run_chain(const Chain& chain, const TopicView& topic, Draft& draft, DecisionBuilder& builder) {
  const Interceptor* decider = nullptr;
  for (const auto& link : chain) {
    const std::string_view name = link->traits().name;
    if (builder.skips(name)) continue;
    if (decider != nullptr) {
      builder.step(name, false, "{} matched first", decider->traits().name);
    } else if (accept_match(*link, match_topic(*link, topic), builder)) {
      decider = link.get();
      apply_interceptor(*decider, draft, builder);
    }
  }
}

}  // namespace topicgate::policy
