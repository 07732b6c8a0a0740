// The order of the stages, for each kind of item.
#pragma once

#include <string_view>

#include "interceptors/chain/chain.h"
#include "interceptors/core/decision_builder.h"

namespace topicgate::policy {

// In Decision::decided_by, for an item that a broker would refuse too.
inline constexpr std::string_view malformed_source = "request";

// `existing` is null, except in a scan: there it describes the topic.
[[nodiscard]] Decision decide_creation(const NewTopic& topic, const Fact* existing,
                                       const Chain& chain, DecisionBuilder& builder);
[[nodiscard]] Decision decide_change(const ConfigChange& change, const Chain& chain,
                                     DecisionBuilder& builder);
[[nodiscard]] Decision decide_resize(const Resize& resize, DecisionBuilder& builder);

[[nodiscard]] inline bool shapes_topics(const Chain& chain, const Options& options) {
  return is_active(chain) || !options.rules.empty();
}

}  // namespace topicgate::policy
