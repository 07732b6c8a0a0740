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

// By name and caller, in the operator's order, and without the rules that are waived. A regex that
// gives up refuses the item. Without a caller, rules that select callers cover nothing.
[[nodiscard]] Rules select_rules(const RuleSet& rules, const TopicDraft& topic);

}  // namespace topicgate::policy
