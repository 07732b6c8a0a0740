#include "interceptors/chain/chain.h"

#include <algorithm>

#include "interceptors/chain/classic_remote_storage_force.h"
#include "interceptors/chain/diskless_fallback.h"
#include "interceptors/chain/diskless_force.h"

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

TopicMatch match_topic(const Interceptor& interceptor, TopicDraft& topic, Moment moment) {
  if (const auto setting = interceptor.disabled_by(); !setting.empty()) return no_match(setting);
  const TopicMatch by_name = interceptor.match_name(topic.name());
  if (by_name.match == Match::no) return by_name;
  if (topic.builder().waives(interceptor.traits().name)) return no_match({});
  // A new topic that asks for the forced value gets it, whatever the cluster's defaults are.
  const Interceptor::Traits& traits = interceptor.traits();
  const bool settled = topic.is_new() && same_value(traits.forced_key, topic.own(traits.forced_key),
                                                    traits.forced_value);
  const TopicMatch by_config =
      interceptor.match_config({topic, moment, settled ? LookUp::never : LookUp::if_needed});
  return by_config.match == Match::yes ? by_name : by_config;
}

const Interceptor* find_forcing(const Chain& chain, TopicDraft& topic, std::string_view key) {
  const auto forces_key = [key](const auto& link) { return link->traits().forced_key == key; };
  if (std::ranges::none_of(chain, forces_key)) return nullptr;  // spares the regexes
  for (const auto& link : chain) {
    const Match match = match_topic(*link, topic).match;
    if (match == Match::no || (match == Match::yes && !link->obstacle(topic).empty())) continue;
    return match == Match::yes && forces_key(link) ? link.get() : nullptr;
  }
  return nullptr;
}

bool report_match(const Interceptor& interceptor, const TopicMatch& result,
                  DecisionBuilder& builder) {
  const std::string_view name = interceptor.traits().name;
  const bool matched = result.match == Match::yes;
  if (result.match == Match::gave_up) {
    builder.refuse(name, regex_gave_up(result.reason));
  } else if (!interceptor.disabled_by().empty()) {
    builder.step(name, false, "not in the chain: {}", interceptor.disabled_by());
  } else if (result.regex != nullptr) {
    builder.step(name, matched, "{} ({})", result.reason, result.regex->pattern());
  } else if (matched || !result.reason.empty()) {
    builder.step(name, matched, "{}", result.reason);
  }
  return matched;
}

bool try_interceptor(const Interceptor& interceptor, TopicDraft& topic) {
  DecisionBuilder& builder = topic.builder();
  const Interceptor::Traits& traits = interceptor.traits();
  const TopicMatch result = match_topic(interceptor, topic);
  if (!report_match(interceptor, result, builder)) return false;
  if (const std::string obstacle = interceptor.obstacle(topic); !obstacle.empty()) {
    warn_of_obstacle(traits.forced_key, traits.forced_value, interceptor.origin(), obstacle,
                     builder);
    return false;
  }

  topic.note_forced(traits.forced_key, {traits.forced_value, interceptor.origin()});
  if (auto refusal = interceptor.apply(topic)) {
    builder.refuse(traits.name, std::move(*refusal));
  } else if (!traits.undone_by.empty() && is_true(topic.own(traits.undone_by))) {
    builder.warn(fmt::format("{}=true undoes the {}={} that {} forces.", traits.undone_by,
                             traits.forced_key, traits.forced_value, traits.setting));
  }
  return true;
}

void run_chain(const Chain& chain, TopicDraft& topic) {
  DecisionBuilder& builder = topic.builder();
  const Interceptor* decider = nullptr;
  for (const auto& link : chain) {
    const std::string_view name = link->traits().name;
    if (builder.skips(name)) continue;
    if (decider != nullptr) {
      builder.step(name, false, "{} matched first", decider->traits().name);
    } else if (try_interceptor(*link, topic)) {
      decider = link.get();
    }
  }
}

}  // namespace topicgate::policy
