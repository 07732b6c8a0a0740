// Judges the DLQ settings of one item. It runs beside the chain: no match there skips it.
#pragma once

#include <string_view>
#include <vector>

#include "interceptors/core/decision_builder.h"

namespace topicgate::policy {

// `entries` name each key once.
void validate_dlq(ResourceKind kind, std::string_view name, const std::vector<ConfigEntry>& entries,
                  DecisionBuilder& builder);

}  // namespace topicgate::policy
