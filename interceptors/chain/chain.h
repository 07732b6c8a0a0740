// The interceptors, in order. The first that matches a topic decides.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "interceptors/chain/interceptor.h"

namespace topicgate::policy {

using Chain = std::vector<std::unique_ptr<const Interceptor>>;

// It refers to `options`, and includes the interceptors that they disable, so `explain` can say so.
[[nodiscard]] Chain make_chain(const Options& options);

[[nodiscard]] bool is_active(const Chain& chain);

// `existing` tells what the topic inherits. Where it is null or does not, the profile does.
[[nodiscard]] TopicView view_of(std::string_view name, const ConfigSet& configs,
                                const Fact* existing, const Profile& profile);

// Never a match for an interceptor that is disabled.
[[nodiscard]] TopicMatch match_topic(const Interceptor& interceptor, const TopicView& topic);

// The interceptor that would decide `topic`, if it is one that forces `key`.
[[nodiscard]] const Interceptor* find_forcing(const Chain& chain, const TopicView& topic,
                                              std::string_view key);

// Records the result as a step, and refuses the item if a regex gave up. True for a match.
[[nodiscard]] bool accept_match(const Interceptor& interceptor, const TopicMatch& result,
                                DecisionBuilder& builder);

void apply_interceptor(const Interceptor& interceptor, Draft& draft, DecisionBuilder& builder);

// `topic` is a view of `draft`.
void run_chain(const Chain& chain, const TopicView& topic, Draft& draft, DecisionBuilder& builder);

}  // namespace topicgate::policy
