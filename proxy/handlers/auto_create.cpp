// A Metadata request for a missing topic makes the broker create it, round the policy. So the
// request goes on without that permission, and its reply shows which topics are missing.
#include <algorithm>
#include <set>

#include "codec/errors.h"
#include "codec/messages/metadata.h"
#include "proxy/handlers/create_topics.h"
#include "proxy/handlers/handlers.h"

namespace topicgate {
namespace {

constexpr std::int16_t first_version_with_flag = 4;

// Whether the reply reports a topic that a creation through the policy could supply. Kafka's own
// topics need the broker's settings, and FindCoordinator creates them.
bool is_missing(const codec::MetadataResponse::Topic& topic) {
  return topic.error_code == codec::error::unknown_topic_or_partition && topic.name &&
         topic.name != "__consumer_offsets" && topic.name != "__transaction_state" &&
         topic.name != "__share_group_state";
}

// Metadata has no room for a message, and of all errors only 29 makes every client fail at once.
// Anything else stays "unknown topic", as with a broker's own auto-creation, and the client
// retries.
bool should_fail_fast(const Verdict& verdict) {
  if (!verdict.answer)
    return verdict.decision.error_code != codec::error::unknown_topic_or_partition;
  const std::int16_t code = *verdict.answer->error_code;
  return code != codec::error::none && code != codec::error::topic_already_exists &&
         !is_passing_failure(code);
}

// Yields the topics that the client should give up on.
Task<std::set<std::string>> create_missing(Exchange& exchange, Review& review) {
  for (Verdict& verdict : review.verdicts()) verdict.sent = !verdict.refused();
  co_await create_for_caller(exchange, review.verdicts());
  std::set<std::string> hopeless;
  for (Verdict& verdict : review.verdicts()) {
    if (!should_fail_fast(verdict)) continue;
    hopeless.insert(verdict.name);
    if (verdict.answer) {
      verdict.decision.warnings.emplace_back(
          "The broker did not create the topic; the client is told TOPIC_AUTHORIZATION_FAILED.");
    }
  }
  co_return hopeless;
}

Task<> govern_auto_creation(Exchange& exchange) {
  const conf::Settings& settings = exchange.settings();
  auto request = exchange.decode_request<codec::MetadataRequest>();
  const auto& topics = request.body.topics;
  const bool would_create = request.body.allow_auto_topic_creation && topics && !topics->empty();
  if (would_create && !settings.audit_only) {
    request.body.allow_auto_topic_creation = false;
    request.header.version = std::max(request.header.version, first_version_with_flag);
  }
  const codec::Bytes sent = settings.audit_only
                                ? std::move(exchange.frame().bytes)
                                : codec::encode_request(request.header, request.body);
  if (!would_create) co_return exchange.relay(sent);

  const codec::Bytes reply = co_await exchange.round_trip(sent);
  auto response = Exchange::decode_reply<codec::MetadataResponse>(reply, codec::Api::metadata,
                                                                  request.header.version);
  std::set<std::string> missing;
  for (const auto& topic : response.body.topics) {
    if (is_missing(topic)) missing.insert(*topic.name);
  }
  Review review(exchange, false);
  for (const std::string& name : missing) review.add(policy::ResourceKind::topic, name);
  const Review::Decide decide = [&](std::size_t index, const policy::Inquiry& inquiry) {
    if (settings.auto_create == conf::AutoCreate::deny) {
      return refusal("auto.create.topics.mode", codec::error::unknown_topic_or_partition,
                     "The topic does not exist, and auto.create.topics.mode is deny.");
    }
    return settings.policy->decide(policy::NewTopic{review.verdicts()[index].name}, inquiry);
  };
  co_await review.decide(decide);

  if (settings.audit_only) {
    for (Verdict& verdict : review.verdicts()) {
      verdict.sent = true;
      verdict.answer = {codec::error::unknown_topic_or_partition};
    }
  } else {
    const std::set<std::string> hopeless = co_await create_missing(exchange, review);
    for (auto& topic : response.body.topics) {
      if (is_missing(topic) && hopeless.contains(*topic.name)) {
        topic.error_code = codec::error::topic_authorization_failed;
      }
    }
  }
  co_await review.record();

  const codec::Bytes answer =
      codec::encode_response(response.header, response.body, exchange.api(), exchange.version());
  exchange.answer(codec::readdress_reply(answer, exchange.api(), exchange.version(),
                                         exchange.state().context.readdress())
                      .value());
}

}  // namespace

Handler choose_for_metadata(const SessionState& state, const RequestHead&) {
  return state.context.settings->auto_create == conf::AutoCreate::passthrough
             ? nullptr
             : govern_auto_creation;
}

}  // namespace topicgate
