// What is wrong with a set of options, as far as it can be told without a cluster.
#pragma once

#include "interceptors/options.h"
#include "interceptors/remarks.h"
#include "interceptors/rules/value_lint.h"

namespace topicgate::policy {

[[nodiscard]] LintReport lint(const Options& options);

}  // namespace topicgate::policy
