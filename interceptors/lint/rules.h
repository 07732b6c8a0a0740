// Finds rules that can never be met, by themselves or together.
#pragma once

#include "interceptors/options.h"
#include "interceptors/remarks.h"

namespace topicgate::policy {

// Keys and values that a broker would not take, and rules that do nothing.
void lint_rule_values(const Rule& rule, LintReport& problems);

// For rules whose values have passed.
void lint_contradictions(const Options& options, LintReport& problems);

}  // namespace topicgate::policy
