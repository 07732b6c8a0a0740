// Reads one fact of the cluster's profile from the first source that has it: the operator's word,
// topicgate's own reading, a look-up as the caller, the saved profile.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "interceptors/core/decision_builder.h"

namespace topicgate::policy {

enum class LookUp : std::uint8_t { never, if_needed };

[[nodiscard]] std::optional<bool> cluster_flag(std::optional<bool> Profile::* flag,
                                               DecisionBuilder& builder,
                                               LookUp look_up = LookUp::if_needed);

// The value that a topic gets for a key that it does not set. Empty if that is not known.
[[nodiscard]] std::optional<std::string> cluster_default(std::string_view key,
                                                         DecisionBuilder& builder,
                                                         LookUp look_up = LookUp::if_needed);

// The caller's look-up of the cluster's configs, failed or not. Null if it is still to come, or if
// topicgate's own reading makes it needless.
const Fact* look_up_cluster(DecisionBuilder& builder, LookUp look_up = LookUp::if_needed);

void look_up_features(DecisionBuilder& builder);

// All the facts, after asking for the cluster's configs.
[[nodiscard]] Profile full_profile(DecisionBuilder& builder);
// All the facts that are at hand.
[[nodiscard]] Profile known_profile(const Options& options, const Inquiry& inquiry);

}  // namespace topicgate::policy
