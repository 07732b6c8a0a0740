#include "interceptors/scan.h"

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
  NewTopic item = as_new_topic(topic.name, topic.described);
  item.partitions = topic.partitions;
  item.replication_factor = topic.replication_factor;
  Inquiry at_hand = inquiry;
  at_hand.may_ask = false;
  DecisionBuilder builder(policy.options(), at_hand);
  return decide_item(item, policy.stages(), builder, &topic.described);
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

  // What the brokers say counts here, also against the operator's word.
  const Profile cluster = merged(profile_of(facts.at(cluster_need)), policy.profile(inquiry));
  const std::string prefix = cluster.dlq_prefix.value_or(std::string(default_dlq_prefix));
  if (std::string fault = missing_prefix_fault(name, prefix); !fault.empty()) {
    return lossy_if(std::move(fault));
  }
  const Fact& topic = facts.at(topic_need);
  if (topic.error_code != 0 && topic.error_code != error::unknown_topic) {
    return {.kind = DlqFinding::Kind::unknown, .reason = failed_lookup(topic_need, topic).message};
  }
  return lossy_if(dlq_topic_fault(topic, cluster.dlq_auto_create == true));
}

}  // namespace topicgate::policy
