#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/topic_names.h"
#include "interceptors/requests/requests.h"
#include "interceptors/rules/enforcement.h"
#include "interceptors/rules/limits.h"

namespace topicgate::policy {

Decision decide_resize(const Resize& resize, DecisionBuilder& builder) {
  // No topic has an illegal name, so the broker is certain to refuse this one.
  if (!topic_name_fault(resize.topic).empty()) return builder.finish({});

  const Rules rules = select_rules(resize.topic, builder);
  if (resize.partitions) {
    for (const Rule* rule : rules) {
      if (is_forbidden(*rule, keys::partitions)) {
        refuse_forbidden(*rule, keys::partitions, builder);
      }
    }
    judge_counts(rules, keys::partitions, {&*resize.partitions, 1}, builder);
  }
  judge_counts(rules, keys::replication_factor, resize.assigned_replicas, builder);
  return builder.finish({});
}

}  // namespace topicgate::policy
