// Finds rules that can never be met, by themselves or together.
#pragma once

#include "interceptors/model/lint_report.h"
#include "interceptors/rules/rule_set.h"

namespace topicgate::policy {

// For rules whose values have passed.
void lint_contradictions(const RuleSet& rules, const Options& options, LintReport& problems);

}  // namespace topicgate::policy
