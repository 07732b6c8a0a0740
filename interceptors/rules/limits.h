// at.least, at.most, one.of and matches: whether a value satisfies a rule.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "interceptors/core/decision_builder.h"

namespace topicgate::policy {

struct Breach {
  std::string setting;
  std::string demand;  // reads after the value: "is above the maximum of 5"
};

// The keys on which `rule` has a limit of any kind.
[[nodiscard]] std::set<std::string> limited_keys(const Rule& rule);
[[nodiscard]] bool is_forbidden(const Rule& rule, std::string_view key);

// A local retention of -2 passes the bounds here, as it stands for another key's value.
[[nodiscard]] std::optional<Breach> find_breach(const Rule& rule, const std::string& key,
                                                std::string_view value);

// Refuses the item unless `value` satisfies the rule's limits on `key`.
void judge_value(const Rule& rule, const std::string& key, std::string_view value,
                 DecisionBuilder& builder);

// Likewise for the value that a topic with `configs` has: its own, or else the one it inherits.
// `existing` may be null.
void judge_key(const Rule& rule, const std::string& key, const ConfigSet& configs,
               const Fact* existing, DecisionBuilder& builder);

void refuse_forbidden(const Rule& rule, std::string_view key, DecisionBuilder& builder);

}  // namespace topicgate::policy
