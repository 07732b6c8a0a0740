#include "interceptors/kafka/topic_keys.h"

#include <algorithm>

namespace topicgate::policy {
namespace {

constexpr TopicKey inherited(std::string_view name, ValueType type, std::string_view first,
                             BrokerKey second = {}, BrokerKey third = {}) {
  return {name, type, {BrokerKey{first}, second, third}, {}};
}

constexpr TopicKey fixed(std::string_view name, ValueType type, std::string_view value) {
  return {name, type, {}, value};
}

// From LogConfig and ServerTopicConfigSynonyms of Kafka 4.4, plus diskless.enable and the counts.
constexpr auto key_table = [] {
  using enum ValueType;
  constexpr std::int64_t minute = 60'000;
  constexpr std::int64_t hour = 60 * minute;
  return std::array{
      TopicKey{"cleanup.policy", list, {BrokerKey{"log.cleanup.policy"}}, "delete"},
      inherited("compression.gzip.level", integer, "compression.gzip.level"),
      inherited("compression.lz4.level", integer, "compression.lz4.level"),
      inherited("compression.type", text, "compression.type"),
      inherited("compression.zstd.level", integer, "compression.zstd.level"),
      inherited("delete.retention.ms", integer, "log.cleaner.delete.retention.ms"),
      fixed("diskless.enable", boolean, "false"),
      fixed("errors.deadletterqueue.group.enable", boolean, "false"),
      inherited("file.delete.delay.ms", integer, "log.segment.delete.delay.ms"),
      inherited("flush.messages", integer, "log.flush.interval.messages"),
      inherited("flush.ms", integer, "log.flush.interval.ms", {"log.flush.scheduler.interval.ms"}),
      fixed("follower.replication.throttled.replicas", list, ""),
      inherited("index.interval.bytes", integer, "log.index.interval.bytes"),
      fixed("leader.replication.throttled.replicas", list, ""),
      inherited("local.retention.bytes", integer, "log.local.retention.bytes"),
      inherited("local.retention.ms", integer, "log.local.retention.ms"),
      inherited("max.compaction.lag.ms", integer, "log.cleaner.max.compaction.lag.ms"),
      inherited("max.decompressed.message.bytes", integer, "max.decompressed.message.bytes"),
      inherited("max.message.bytes", integer, "message.max.bytes"),
      inherited("message.timestamp.after.max.ms", integer, "log.message.timestamp.after.max.ms"),
      inherited("message.timestamp.before.max.ms", integer, "log.message.timestamp.before.max.ms"),
      inherited("message.timestamp.type", text, "log.message.timestamp.type"),
      inherited("min.cleanable.dirty.ratio", real, "log.cleaner.min.cleanable.ratio"),
      inherited("min.compaction.lag.ms", integer, "log.cleaner.min.compaction.lag.ms"),
      inherited("min.insync.replicas", integer, "min.insync.replicas"),
      inherited("partitions", integer, "num.partitions"),
      inherited("preallocate", boolean, "log.preallocate"),
      inherited("remote.copy.lag.bytes", integer, "log.remote.copy.lag.bytes"),
      inherited("remote.copy.lag.ms", integer, "log.remote.copy.lag.ms"),
      fixed("remote.log.copy.disable", boolean, "false"),
      fixed("remote.log.delete.on.disable", boolean, "false"),
      fixed("remote.storage.enable", boolean, "false"),
      inherited("replication.factor", integer, "default.replication.factor"),
      inherited("retention.bytes", integer, "log.retention.bytes"),
      inherited("retention.ms", integer, "log.retention.ms", {"log.retention.minutes", minute},
                {"log.retention.hours", hour}),
      inherited("segment.bytes", integer, "log.segment.bytes"),
      inherited("segment.index.bytes", integer, "log.index.size.max.bytes"),
      inherited("segment.jitter.ms", integer, "log.roll.jitter.ms",
                {"log.roll.jitter.hours", hour}),
      inherited("segment.ms", integer, "log.roll.ms", {"log.roll.hours", hour}),
      inherited("unclean.leader.election.enable", boolean, "unclean.leader.election.enable"),
  };
}();
static_assert(std::ranges::is_sorted(key_table, {}, &TopicKey::name));

}  // namespace

std::span<const TopicKey> topic_keys() { return key_table; }

const TopicKey* find_topic_key(std::string_view key) {
  const auto* found = std::ranges::lower_bound(key_table, key, {}, &TopicKey::name);
  return found != key_table.end() && found->name == key ? found : nullptr;
}

bool has_type(std::string_view key, ValueType type) {
  const TopicKey* known = find_topic_key(key);
  return known != nullptr && known->type == type;
}

bool is_count(std::string_view key) {
  return key == keys::partitions || key == keys::replication_factor;
}

std::optional<std::string_view> total_retention_key(std::string_view key) {
  if (key == "local.retention.ms") return "retention.ms";
  if (key == "local.retention.bytes") return "retention.bytes";
  return std::nullopt;
}

}  // namespace topicgate::policy
