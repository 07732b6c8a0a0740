// The value that a topic gets for a key that it does not set.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "interceptors/core/decision_builder.h"
#include "interceptors/core/draft.h"

namespace topicgate::policy {

[[nodiscard]] std::optional<std::string_view> live_value(const Fact& fact, std::string_view key);

// What an existing topic sets itself.
[[nodiscard]] ConfigSet overrides_of(const Fact& topic);

// What an existing topic inherits now. Empty if it overrides the key, or `topic` is null.
[[nodiscard]] std::optional<std::string_view> inherited_now(const Fact* topic,
                                                            std::string_view key);

// Asks for the cluster's configs only if `topic`, which may be null, does not tell. Empty if the
// value cannot be read, and also while `builder` is waiting for it.
[[nodiscard]] std::optional<std::string> inherited_value(std::string_view key, const Fact* topic,
                                                         DecisionBuilder& builder);

}  // namespace topicgate::policy
