#include "interceptors/scan.h"

#include "interceptors/core/inheritance.h"
#include "interceptors/dlq/delivery.h"
#include "interceptors/dlq/dlq_keys.h"
#include "interceptors/kafka/errors.h"
#include "interceptors/kafka/values.h"
#include "interceptors/requests/requests.h"

namespace topicgate::policy {
namespace {

DlqFinding lossy_if(std::string fault) {
  if (fault.empty()) return {};
  return {.kind = DlqFinding::Kind::loses_records, .reason = std::move(fault)};
}

}  // namespace

Decision scan_topic(const Policy& policy, const ExistingTopic& topic, const Inquiry& inquiry) {
  NewTopic as_new{std::string(topic.name), topic.partitions, topic.replication_factor};
  for (const auto& [key, value] : overrides_of(topic.described)) {
    as_new.configs.push_back({key, value});
  }
  // The description has every value that the topic inherits, so the cluster has nothing to add.
  const Profile known = policy.profile(inquiry);
  const Facts facts{{Need{Need::Kind::cluster_configs}, Fact{}}};
  const Inquiry settled{inquiry.caller, facts, inquiry.explain, &known, inquiry.caller_known};
  DecisionBuilder builder(policy.options(), settled);
  return decide_creation(as_new, &topic.described, make_chain(policy.options()), builder);
}

DlqFinding scan_dlq(const Policy& policy, std::string_view dlq_topic, const Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  const std::string name(trim(dlq_topic));
  if (name.empty()) return {};
  if (std::string fault = dlq_name_fault(name); !fault.empty()) return lossy_if(std::move(fault));

  const Need cluster_need{Need::Kind::cluster_configs};
  const Need topic_need{Need::Kind::topic_configs, name};
  DlqFinding undecided;
  for (const Need& need : {cluster_need, topic_need}) {
    if (!facts.contains(need)) undecided.needs.push_back(need);
  }
  if (!undecided.needs.empty()) return undecided;

  const Profile known = policy.profile(inquiry);
  const DlqCluster defaults;
  const DlqCluster cluster = with_live_values({known.dlq_auto_create.value_or(defaults.auto_create),
                                               known.dlq_prefix.value_or(defaults.prefix)},
                                              facts.at(cluster_need));
  if (std::string fault = missing_prefix_fault(name, cluster.prefix); !fault.empty()) {
    return lossy_if(std::move(fault));
  }
  const Fact& topic = facts.at(topic_need);
  if (topic.error_code != 0 && topic.error_code != error::unknown_topic) {
    return {.kind = DlqFinding::Kind::unknown, .reason = failed_lookup(topic_need, topic).message};
  }
  return lossy_if(dlq_topic_fault(topic, cluster.auto_create));
}

}  // namespace topicgate::policy
