// The items that the policy can refuse, but never rewrites.
#include "interceptors/dlq/in_use.h"
#include "interceptors/kafka/topic_names.h"
#include "interceptors/requests/requests.h"
#include "interceptors/rules/enforcement.h"

namespace topicgate::policy {
namespace {

Decision judge_existing_topic(TopicDraft topic, const Stages& stages) {
  // No topic has an illegal name, so the broker is certain to refuse this one.
  if (topic_name_fault(topic.name()).empty()) {
    const LeftToChain nothing = [](std::string_view) { return false; };
    const Rules rules = apply_rules(stages.rules, topic);
    judge_by_rules(rules, topic, nothing);
    judge_result_by_rules(rules, topic, nothing);
    guard_dlq_topic(topic);
  }
  return topic.builder().finish();
}

}  // namespace

Decision decide_item(const Resize& item, const Stages& stages, DecisionBuilder& builder) {
  return judge_existing_topic({item, builder}, stages);
}

Decision decide_item(const Removal& item, const Stages& stages, DecisionBuilder& builder) {
  return judge_existing_topic({item, builder}, stages);
}

Decision decide_item(const FeatureUpdate& item, const Stages& /*stages*/,
                     DecisionBuilder& builder) {
  guard_dlq_feature(item, builder);
  return builder.finish();
}

}  // namespace topicgate::policy
