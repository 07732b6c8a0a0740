// Reads one fact of the cluster's profile. The sources, in order, are the operator's settings,
// topicgate's own reading of the cluster, a look-up with the caller's rights, and the saved
// profile.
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

// The result of looking up the cluster's configs as the caller, which may be an error. Null if it
// has not been fetched yet, or if topicgate's own reading makes it unnecessary.
const Fact* look_up_cluster(DecisionBuilder& builder, LookUp look_up = LookUp::if_needed);

void look_up_features(DecisionBuilder& builder);

// All the facts, after asking for the cluster's configs.
[[nodiscard]] Profile full_profile(DecisionBuilder& builder);
// All the facts that are known without a further look-up.
[[nodiscard]] Profile known_profile(const Options& options, const Inquiry& inquiry);

}  // namespace topicgate::policy
