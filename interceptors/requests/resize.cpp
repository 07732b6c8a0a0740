#include "interceptors/kafka/topic_names.h"
#include "interceptors/requests/requests.h"
#include "interceptors/rules/enforcement.h"

namespace topicgate::policy {

Decision decide_item(const Resize& item, const Stages& stages, DecisionBuilder& builder) {
  // No topic has an illegal name, so the broker is certain to refuse this one.
  if (!topic_name_fault(item.topic).empty()) return builder.finish();

  TopicDraft topic(item, builder);
  const Rules rules = select_rules(stages.rules, item.topic, builder);
  set_rule_values(rules, topic);
  judge_by_rules(rules, topic, [](std::string_view) { return false; });
  return builder.finish();
}

}  // namespace topicgate::policy
