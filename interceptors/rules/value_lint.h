// Finds the keys and values in a rule that no broker would take.
#pragma once

#include <string_view>

#include "interceptors/rules/check.h"

namespace topicgate::policy {

void lint_key(const Check& check, LintReport& report);
void lint_value(const Check& check, std::string_view value, LintReport& report);
void lint_bound(const Check& check, std::string_view bound, LintReport& report);

}  // namespace topicgate::policy
