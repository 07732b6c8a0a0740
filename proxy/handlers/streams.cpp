// The broker creates the missing internal topics of a Streams topology at each heartbeat, which
// bypasses the policy. The topology cannot be rewritten, as Kafka refuses a join that differs from
// the group's stored one. So each topic that the policy would change is created first, and the
// broker finds it there.
#include <fmt/format.h>

#include <set>

#include "codec/errors.h"
#include "proxy/handlers/handlers.h"
#include "proxy/handlers/own_creation.h"
#include "proxy/handlers/own_request.h"
#include "proxy/handlers/streams_topology.h"

namespace topicgate {
namespace {

using Heartbeat = codec::StreamsGroupHeartbeatRequest;

// Only a join has the topology, but any later heartbeat can set off a creation: when the source
// topics come late, or an internal topic is deleted.
struct KeptJoin {
  std::unique_ptr<CollectedFrame> frame;
  std::string group_id;
};

// The broker has been reported to be creating topics, and still is.
struct BypassReported {};

struct MissingTopics {
  std::vector<policy::NewTopic> topics;
  bool counts_known = true;
};

policy::NewTopic to_new_topic(const Heartbeat::TopicInfo& info, const PartitionCounts& derived) {
  const auto count = derived.find(info.name);
  const std::int32_t partitions = count == derived.end() ? info.partitions : count->second;
  policy::NewTopic topic{
      .name = info.name,
      .partitions = partitions == 0 ? -1 : partitions,
      .replication_factor = info.replication_factor == 0 ? -1 : info.replication_factor,
      .partitions_unknown = partitions == 0};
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

  const codec::MetadataRequest request = metadata_request(names);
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

Heartbeat::Reply cannot_create(const std::string& topic, bool for_now, std::string_view cause) {
  return {.error_code = for_now ? codec::error::coordinator_load_in_progress
                                : codec::error::streams_invalid_topology,
          .error_message = fmt::format("Internal topic {} cannot be created: {}", topic, cause)};
}

// A heartbeat has no result per topic, so one that cannot be created fails all of it.
std::optional<Heartbeat::Reply> obstacle_among(const std::vector<Verdict*>& wanted) {
  namespace error = codec::error;
  for (const Verdict* verdict : wanted) {
    if (!verdict->answer)
      return cannot_create(verdict->name, true, "The controller does not answer.");
    const std::int16_t code = *verdict->answer->error_code;
    // Without the right to create, the broker's own attempt fails too, and it reports that itself.
    if (code != error::none && code != error::topic_already_exists &&
        code != error::topic_authorization_failed) {
      return cannot_create(verdict->name, is_passing_failure(code),
                           explain_broker_refusal(*verdict));
    }
  }
  return std::nullopt;
}

struct Preparation {
  std::optional<Heartbeat::Reply> obstacle;  // the answer to a heartbeat that must not go on
  CreationReport report;
};

Task<Preparation> enforce(Exchange& exchange, std::vector<Verdict>& verdicts, bool counts_known) {
  Preparation result;
  if (const auto refused = std::ranges::find_if(verdicts, &Verdict::refused);
      refused != verdicts.end()) {
    result.obstacle = cannot_create(refused->name, false, refused->decision.message);
  } else if (counts_known) {
    std::set<std::string_view> names;
    std::vector<Verdict*> wanted;
    for (Verdict& verdict : verdicts) {
      verdict.sent = verdict.rewritten() && names.insert(verdict.name).second;
      if (verdict.sent) wanted.push_back(&verdict);
    }
    result.report = co_await create_for_caller(exchange, verdicts);
    result.obstacle = obstacle_among(wanted);
  }
  co_return result;
}

Task<Preparation> create_ahead_of_broker(Exchange& exchange, const MissingTopics& missing) {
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

  Preparation result;
  if (!settings.audit_only)
    result = co_await enforce(exchange, review.verdicts(), missing.counts_known);
  co_await review.record();
  co_return result;
}

// A member that has reconnected does not send its topology again. All that can be done then is to
// see in the reply that the broker is creating topics, and to say so.
Task<> relay_and_watch(Exchange& exchange, codec::ByteView heartbeat, const std::string& group_id) {
  constexpr std::int8_t missing_internal_topics = 3;
  const codec::Bytes reply = co_await exchange.round_trip(heartbeat);
  exchange.answer(reply);
  const auto status =
      Exchange::decode_reply<Heartbeat::Reply>(reply, exchange.api(), exchange.version())
          .body.status;
  if (!status) co_return;
  const auto missing =
      std::ranges::find(*status, missing_internal_topics, &Heartbeat::Reply::Status::status_code);
  if (missing == status->end()) co_return exchange.state().forget_local<BypassReported>();
  if (exchange.state().find_local<BypassReported>() != nullptr) co_return;
  std::ignore = exchange.state().local<BypassReported>();

  Review review(exchange, false);
  review.add(policy::ResourceKind::group, group_id);
  const Review::Decide warn = [](std::size_t, const policy::Inquiry&) {
    return policy::Decision{
        .warnings = {
            "The broker is creating internal topics of this Streams group outside the policy, as "
            "the member did not join on this connection. topicgate scan lists them."}};
  };
  co_await review.decide(warn);
  review.verdicts().front().sent = true;
  review.verdicts().front().answer = {codec::error::none, missing->status_detail};
}

Task<> govern_streams_topics(Exchange& exchange) {
  const auto request = exchange.decode_request<Heartbeat>();
  const codec::Bytes sent = exchange.settings().audit_only
                                ? exchange.frame().bytes
                                : codec::encode_request(request.header, request.body);
  SessionState& state = exchange.state();
  const bool joining = request.body.topology.has_value();
  if (joining) {
    state.local<KeptJoin>() = {std::make_unique<CollectedFrame>(std::move(exchange.frame())),
                               request.body.group_id};
  } else if (request.body.member_epoch < 0) {  // it leaves
    state.forget_local<KeptJoin>();
    co_return exchange.relay(sent);
  }
  const KeptJoin* kept = state.find_local<KeptJoin>();
  if (kept == nullptr || kept->group_id != request.body.group_id) {
    co_return co_await relay_and_watch(exchange, sent, request.body.group_id);
  }

  const auto join = codec::decode_request<Heartbeat>(kept->frame->bytes).value();
  const MissingTopics missing = co_await find_missing_topics(exchange, *join.body.topology);
  Preparation prepared;
  if (joining || missing.counts_known)
    prepared = co_await create_ahead_of_broker(exchange, missing);
  if (!prepared.obstacle) co_return exchange.relay(sent);

  prepared.obstacle->throttle_time_ms = prepared.report.throttle_time_ms;
  exchange.answer(
      codec::Response<Heartbeat::Reply>{{request.header.correlation_id}, *prepared.obstacle});
  if (prepared.report.stall) throw Failure(*prepared.report.stall);
}

}  // namespace

Handler choose_for_streams_heartbeat(const SessionState& state, const RequestHead&) {
  return state.context.settings->policy->shapes_new_topics() ? govern_streams_topics : nullptr;
}

}  // namespace topicgate
