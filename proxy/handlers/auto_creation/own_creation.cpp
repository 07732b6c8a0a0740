#include "proxy/handlers/auto_creation/own_creation.h"

#include <fmt/format.h>

#include <map>

#include "codec/messages/create_topics.h"
#include "proxy/handlers/admin/item_request.h"
#include "proxy/handlers/services/services.h"
#include "proxy/handlers/shared/own_request.h"

namespace topicgate {
namespace {

using VerdictsByName = std::map<std::string_view, Verdict*>;

// A client gives up on a request after 30 s, and a broker waits 60 s for its controller.
constexpr std::chrono::milliseconds controller_timeout{3000};
constexpr std::chrono::milliseconds timeout_per_topic{5};

codec::CreateTopicsRequest creation_of(const VerdictsByName& verdicts,
                                       std::chrono::milliseconds timeout) {
  codec::CreateTopicsRequest request;
  request.timeout_ms = static_cast<std::int32_t>(timeout.count());
  for (const auto& [name, verdict] : verdicts) {
    auto& topic = request.topics.emplace_back();
    topic.name = name;
    topic.num_partitions = verdict->decision.partitions;
    topic.replication_factor = static_cast<std::int16_t>(verdict->decision.replication_factor);
    replace_configs(topic.configs, verdict->decision);
  }
  return request;
}

void note_answers(const codec::CreateTopicsResponse& response, const VerdictsByName& verdicts,
                  Log& log) {
  for (const auto& [name, verdict] : verdicts) {
    verdict->answer = {codec::error::unsupported_version,
                       "The broker gave no answer to CreateTopics v4 or later."};
  }
  for (const auto& result : response.topics) {
    const auto asked = verdicts.find(result.name);
    if (asked != verdicts.end()) asked->second->answer = TopicItems::answer_of(result);
  }
  if (std::ranges::count(response.topics, codec::error::not_controller,
                         &codec::CreateTopicsResponse::Result::error_code) > 0) {
    log.limited(conf::LogLevel::warn,
                "cannot auto-create a topic: the broker is not the controller (NOT_CONTROLLER, 41) "
                "and does not pass creations on to it, as with ZooKeeper; there, create topics "
                "explicitly or set auto.create.topics.mode=passthrough");
  }
}

}  // namespace

Task<CreationReport> create_for_caller(Exchange& exchange, std::span<Verdict> verdicts) {
  constexpr auto api = codec::Api::create_topics;
  HandlerServices& services = exchange.services();
  VerdictsByName wanted;
  for (Verdict& verdict : verdicts) {
    if (std::exchange(verdict.sent, false)) wanted[verdict.name] = &verdict;
  }
  CreationReport report;
  if (wanted.empty()) co_return report;
  const std::optional<std::int16_t> version = co_await own_version(exchange, api);
  if (!services.creation_backoff.claim(std::chrono::steady_clock::now())) co_return report;
  for (const auto& [name, verdict] : wanted) verdict->sent = true;

  codec::CreateTopicsResponse response;
  if (version) {
    const auto timeout = controller_timeout + timeout_per_topic * std::ssize(wanted);
    const codec::CreateTopicsRequest creation = creation_of(wanted, 2 * timeout);
    codec::Bytes request = co_await own_request(exchange, api, *version, creation);
    const auto reply = co_await exchange.round_trip_within(timeout, std::move(request));
    if (!reply) {
      const auto pause = services.creation_backoff.on_unanswered(std::chrono::steady_clock::now());
      report.stall.emplace(
          CloseReason::timeout,
          fmt::format("the broker did not answer a creation within {} ms, as when it cannot reach "
                      "the controller; topicgate creates no topics for {} s",
                      timeout.count(), pause.count()));
      co_return report;
    }
    auto decoded =
        co_await exchange.decode_reply<codec::CreateTopicsResponse>(*reply, api, *version);
    response = std::move(decoded.body);
  }
  services.creation_backoff.on_answered();
  note_answers(response, wanted, services.log);
  report.throttle_time_ms = response.throttle_time_ms;
  co_return report;
}

bool is_retriable(std::int16_t error_code) {
  namespace error = codec::error;
  return error_code == error::request_timed_out || error_code == error::not_controller ||
         error_code == error::throttling_quota_exceeded ||
         error_code == error::invalid_replication_factor;  // while brokers are down
}

}  // namespace topicgate
