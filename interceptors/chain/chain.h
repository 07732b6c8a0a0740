// The interceptors, in order. The first that matches a topic decides.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "interceptors/chain/interceptor.h"

namespace topicgate::policy {

using Chain = std::vector<std::unique_ptr<const Interceptor>>;

// The chain refers to `options`. It includes disabled interceptors too, so that `explain` can list
// them.
[[nodiscard]] Chain make_chain(const Options& options);

[[nodiscard]] bool is_active(const Chain& chain);

// Matches the name and then the config. A disabled interceptor never matches.
[[nodiscard]] TopicMatch match_topic(const Interceptor& interceptor, TopicDraft& topic,
                                     Moment moment = Moment::after);

// The interceptor that would decide `topic`, if it is one that forces `key`.
[[nodiscard]] const Interceptor* find_forcing(const Chain& chain, TopicDraft& topic,
                                              std::string_view key);

// Records the result for `explain`, and refuses the item if a regex reached its limit. Returns true
// for a match.
bool report_match(const Interceptor& interceptor, const TopicMatch& result,
                  DecisionBuilder& builder);

// Applies the interceptor if it matches the topic and meets no obstacle. True if it did.
bool try_interceptor(const Interceptor& interceptor, TopicDraft& topic);

void run_chain(const Chain& chain, TopicDraft& topic);

}  // namespace topicgate::policy
