// The operator's rules, each as a list of checks.
#pragma once

#include <vector>

#include "interceptors/rules/check.h"

namespace topicgate::policy {

struct CompiledRule {
  explicit CompiledRule(const Rule& written);

  [[nodiscard]] bool applies_to(Action action) const;

  const Rule& rule;
  Checks checks;
};

using RuleSet = std::vector<CompiledRule>;

// In the operator's order. It refers to `options`.
[[nodiscard]] RuleSet make_rule_set(const Options& options);

}  // namespace topicgate::policy
