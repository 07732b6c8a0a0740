// The broker creates the internal topics of a Streams topology, round the policy. The topology
// cannot be rewritten, as Kafka refuses a join that differs from the group's stored one. So each
// topic that the policy would change is created first, and the broker finds it there.
#include <fmt/format.h>

#include <set>

#include "proxy/handlers/create_topics.h"
#include "proxy/handlers/handlers.h"
#include "proxy/handlers/lookup.h"
#include "proxy/handlers/streams_topology.h"

namespace topicgate {
namespace {

using Heartbeat = codec::StreamsGroupHeartbeatRequest;

// A join whose internal topics could not be created yet.
struct UnfinishedJoin {
  std::unique_ptr<CollectedFrame> frame;
};

struct MissingTopics {
  std::vector<policy::NewTopic> topics;
  bool counts_known = true;
};

policy::NewTopic to_new_topic(const Heartbeat::TopicInfo& info, const PartitionCounts& derived) {
  const auto count = derived.find(info.name);
  policy::NewTopic topic{info.name, count == derived.end() ? -1 : count->second,
                         info.replication_factor == 0 ? -1 : info.replication_factor};
  for (const auto& config : info.topic_configs) topic.configs.push_back({config.key, config.value});
  return topic;
}

Task<MissingTopics> find_missing_topics(Exchange& exchange, const StreamsTopology& topology) {
  // A name may come with several sets of configs, and the broker could pick any: all are judged.
  std::vector<const Heartbeat::TopicInfo*> internal;
  std::set<std::string> names;
  for (const auto& sub : topology.subtopologies) {
    names.insert(sub.source_topics.begin(), sub.source_topics.end());
    for (const auto& info : sub.repartition_source_topics) internal.push_back(&info);
    for (const auto& info : sub.state_changelog_topics) internal.push_back(&info);
  }
  for (const auto* info : internal) names.insert(info->name);

  codec::MetadataRequest request;
  request.allow_auto_topic_creation = false;
  request.topics.emplace();
  for (const std::string& name : names) request.topics->push_back({.name = name});
  const auto metadata = co_await ask(exchange, codec::Api::metadata, request);
  if (!metadata) throw Failure(CloseReason::bad_reply, "the broker has no Metadata v4 or later");

  PartitionCounts existing;
  std::set<std::string> absent;
  for (const auto& topic : metadata->topics) {
    const std::string name = topic.name.value_or("");
    const auto count = static_cast<std::int32_t>(topic.partitions.size());
    if (count > 0) existing[name] = count;
    if (topic.error_code == codec::error::unknown_topic_or_partition) absent.insert(name);
  }
  const PartitionCounts derived = derive_internal_partitions(topology, existing);
  MissingTopics missing;
  for (const auto* info : internal) {
    if (!absent.contains(info->name)) continue;
    missing.topics.push_back(to_new_topic(*info, derived));
    missing.counts_known = missing.counts_known && derived.contains(info->name);
  }
  co_return missing;
}

// A heartbeat has no result per topic, so one that cannot be created fails all of it.
std::optional<Heartbeat::Reply> obstacle_among(const std::vector<Verdict>& verdicts) {
  namespace error = codec::error;
  for (const Verdict& verdict : verdicts) {
    const std::int16_t code = verdict.answer ? *verdict.answer->error_code : error::none;
    // Without the right to create, the broker's own attempt fails too, and it reports that itself.
    const bool harmless = code == error::none || code == error::topic_already_exists ||
                          code == error::topic_authorization_failed;
    if (harmless && !verdict.refused()) continue;
    return Heartbeat::Reply{
        .error_code = is_passing_failure(code) ? error::coordinator_load_in_progress
                                               : error::streams_invalid_topology,
        .error_message = fmt::format(
            "Internal topic {} cannot be created: {}", verdict.name,
            verdict.refused() ? verdict.decision.message : explain_broker_refusal(verdict))};
  }
  return std::nullopt;
}

// Yields the reply with which to refuse the heartbeat, if it must not go on.
Task<std::optional<Heartbeat::Reply>> create_ahead_of_broker(Exchange& exchange,
                                                             const MissingTopics& missing) {
  const conf::Settings& settings = exchange.settings();
  Review review(exchange, false);
  for (const auto& topic : missing.topics) review.add(policy::ResourceKind::topic, topic.name);
  const Review::Decide decide = [&](std::size_t index, const policy::Inquiry& inquiry) {
    policy::Decision decision = settings.policy->decide(missing.topics[index], inquiry);
    if (!missing.counts_known && decision.outcome == policy::Outcome::rewritten) {
      decision.warnings.emplace_back(
          "The partition count cannot be known yet, so the topic was not created. If the source "
          "topics appear after this member has reconnected, the broker creates it unchanged.");
    }
    return decision;
  };
  co_await review.decide(decide);

  std::optional<Heartbeat::Reply> obstacle;
  if (!settings.audit_only) obstacle = obstacle_among(review.verdicts());
  if (!settings.audit_only && !obstacle && missing.counts_known) {
    std::set<std::string_view> chosen;
    for (Verdict& verdict : review.verdicts()) {
      verdict.sent = verdict.rewritten() && chosen.insert(verdict.name).second;
    }
    co_await create_for_caller(exchange, review.verdicts());
    obstacle = obstacle_among(review.verdicts());
  }
  co_await review.record();
  co_return obstacle;
}

Task<> govern_streams_topics(Exchange& exchange) {
  const auto request = exchange.decode_request<Heartbeat>();
  const codec::Bytes sent = exchange.settings().audit_only
                                ? exchange.frame().bytes
                                : codec::encode_request(request.header, request.body);
  // The group stores the topology, so when source topics come late, a heartbeat that has none sets
  // off the creation. The join is therefore kept until its topics can be sized.
  std::unique_ptr<CollectedFrame>& unfinished = exchange.state().local<UnfinishedJoin>().frame;
  const bool joining = request.body.topology.has_value();
  if (joining) unfinished = std::make_unique<CollectedFrame>(std::move(exchange.frame()));
  if (!unfinished) co_return exchange.relay(sent);

  const auto join = codec::decode_request<Heartbeat>(unfinished->bytes).value();
  const MissingTopics missing = co_await find_missing_topics(exchange, *join.body.topology);
  std::optional<Heartbeat::Reply> obstacle;
  if (joining || missing.counts_known)
    obstacle = co_await create_ahead_of_broker(exchange, missing);
  if (obstacle) {
    co_return exchange.answer(
        codec::Response<Heartbeat::Reply>{{request.header.correlation_id}, *obstacle});
  }
  if (missing.counts_known) unfinished.reset();
  exchange.relay(sent);
}

}  // namespace

Handler choose_for_streams_heartbeat(const SessionState& state, const RequestHead&) {
  return state.context.settings->policy->shapes_new_topics() ? govern_streams_topics : nullptr;
}

}  // namespace topicgate
