// Which of the operator's rules cover an item.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "interceptors/core/decision_builder.h"

namespace topicgate::policy {

using Rules = std::vector<const Rule*>;

// "rules.NAME"
[[nodiscard]] std::string source_of(const Rule& rule);
// "rules.NAME.VERB", or with a key "rules.NAME.VERB.KEY"
[[nodiscard]] std::string setting_of(const Rule& rule, std::string_view verb,
                                     std::string_view key = {});

struct Coverage {
  Match match = Match::yes;
  std::string_view selector;  // unless it matches: the verb that decided
};

// `topic` is a legal name.
[[nodiscard]] Coverage covers_topic(const Rule& rule, std::string_view topic);

// In the operator's order. A regex that gives up refuses the item. With unknown callers, rules
// that select by client id or principal cover nothing.
[[nodiscard]] Rules select_rules(std::string_view topic, DecisionBuilder& builder);

// POLICY_VIOLATION, with the rule's own message added.
void refuse_by(const Rule& rule, std::string message, DecisionBuilder& builder);

}  // namespace topicgate::policy
