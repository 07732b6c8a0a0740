// Which of the operator's rules cover an item.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "interceptors/rules/rule_set.h"

namespace topicgate::policy {

using Rules = std::vector<const CompiledRule*>;

struct Coverage {
  Match match = Match::yes;
  std::string_view selector;  // unless it matches: the verb that decided
};

// `topic` is a legal name.
[[nodiscard]] Coverage covers_topic(const Rule& rule, std::string_view topic);

// In the operator's order. A regex that gives up refuses the item. With unknown callers, rules
// that select by client id or principal cover nothing.
[[nodiscard]] Rules select_rules(const RuleSet& rules, std::string_view topic,
                                 DecisionBuilder& builder);

}  // namespace topicgate::policy
