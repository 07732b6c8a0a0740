#include "interceptors/storage/storage.h"

#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/values.h"
#include "interceptors/storage/inkless.h"
#include "interceptors/storage/local_retention.h"

namespace topicgate::policy {
namespace {

// A rule's number of replicas is meant for topics that keep their data on the brokers.
void fit_replicas(TopicDraft& topic) {
  constexpr std::string_view key = keys::replication_factor;
  if (!topic.can_set(key) || !topic.own(key)) return;
  DecisionBuilder& builder = topic.builder();
  const Change* by_rule = topic.edit_of(key);
  const Forced* forced = topic.forced(keys::diskless);
  const bool resets = builder.options().diskless_replicas == DisklessReplicas::reset &&
                      forced != nullptr && parse_integer(topic.asked(key).value_or("")) > 1;
  if (by_rule == nullptr && !resets) return;
  if (!is_true(topic.value(keys::diskless)) || !diskless_has_one_replica(builder)) return;

  const Origin origin = resets ? Origin{forced->origin.source, "diskless.force.replication.factor"}
                               : origin_of(*by_rule);
  topic.put(key, resets ? std::nullopt : topic.asked(key), origin);
  builder.step(origin.source, true, "sets no {}: a diskless topic has one replica here", key);
}

// Brokers check these two values after trimming, but act on them untrimmed.
void normalize_storage_keys(TopicDraft& topic) {
  for (const std::string_view key : {keys::diskless, keys::remote_storage}) {
    const Change* edit = topic.edit_of(key);
    const ConfigEntry* entry = topic.entry(key);
    if (edit == nullptr && (entry == nullptr || entry->operation != Operation::set)) continue;
    const auto value = parse_boolean(topic.own(key).value_or(""));
    if (!value.has_value()) continue;
    const Forced* forced = topic.forced(key);
    const Origin other = forced != nullptr ? forced->origin : normalization();
    topic.respell(key, *value ? "true" : "false", edit != nullptr ? origin_of(*edit) : other);
  }
}

}  // namespace

void fit_storage(TopicDraft& topic, bool migrates) {
  if (topic.builder().done()) return;
  drop_conflicting_storage_key(topic);
  fit_replicas(topic);
  fit_local_retention(topic, migrates);
  normalize_storage_keys(topic);
}

}  // namespace topicgate::policy
