#include "proxy/handlers/login/confirm_broker.h"

#include <fmt/format.h>

#include "proxy/handlers/login/handlers.h"
#include "proxy/handlers/services/services.h"
#include "proxy/handlers/shared/lookup.h"

namespace topicgate {
namespace {

void expect_wanted_broker(Destination& destination,
                          const std::map<std::int32_t, conf::Address>& brokers) {
  const std::int32_t node_id = destination.node_id.value_or(-1);
  const auto wanted = brokers.find(node_id);
  if (wanted == brokers.end()) {
    throw Failure(CloseReason::upstream_unreachable,
                  fmt::format("the cluster has no broker {}", node_id));
  }
  if (wanted->second != destination.address) {
    throw Failure(CloseReason::wrong_broker,
                  fmt::format("its login has shown that broker {} is at {}; it will reconnect",
                              wanted->first, wanted->second.text()));
  }
  destination.unconfirmed = false;
}

// Only the broker can tell whether a login of an unknown mechanism is complete: it then answers
// Metadata. If not, it hangs up, and the client's next attempt is let run one round further.
Task<> try_to_confirm_broker(Exchange& exchange) {
  SessionState& state = exchange.state();
  const std::string& client = state.client_address;
  struct Attempt {
    LoginLengths& lengths;
    std::string kind;
    std::size_t rounds;
    bool complete = false;

    // A hang-up destroys the handler where it waits.
    ~Attempt() {
      if (!complete) lengths.raise_to(kind, rounds + 1);
    }
  };
  LoginLengths& lengths = exchange.services().login_lengths;
  const std::string kind = client.substr(0, client.rfind(':')) + " " + state.login.mechanism();
  if (state.login.rounds() < lengths.at_least(kind)) co_return;

  Attempt attempt{lengths, kind, state.login.rounds()};
  const auto brokers = co_await look_up_brokers(exchange);
  if (brokers.empty()) {
    throw Failure(
        CloseReason::wrong_broker,
        "its login takes more rounds, and its broker is not known yet; it will reconnect");
  }
  attempt.complete = true;
  expect_wanted_broker(*state.destination, brokers);
}

// The wrong broker would answer with error 129, on which a client drops all of its connections.
Task<> relay_without_node_check(Exchange& exchange) {
  auto request = co_await exchange.decode_request<codec::ApiVersionsRequest>(exchange.frame());
  request.body.cluster_id.reset();
  request.body.node_id = -1;
  exchange.relay(codec::encode_request(request.header, request.body));
}

}  // namespace

Task<> confirm_broker(Exchange& exchange) {
  const auto brokers = co_await look_up_brokers(exchange);
  expect_wanted_broker(*exchange.state().destination, brokers);
}

Task<bool> leads_to_wanted_broker(Exchange& exchange) {
  try {
    co_await confirm_broker(exchange);
  } catch (const Failure& failure) {
    if (failure.reason != CloseReason::wrong_broker) throw;
  }
  co_return !exchange.state().destination->unconfirmed;
}

Task<> confirm_broker_after(Exchange& exchange, Login::Round round) {
  if (!exchange.state().destination->unconfirmed) co_return;
  if (round == Login::Round::last) co_await confirm_broker(exchange);
  if (round == Login::Round::unknown) co_await try_to_confirm_broker(exchange);
}

Handler choose_broker_confirmation(const SessionState& state, const RequestHead& head) {
  using enum codec::Api;
  if (!state.destination->unconfirmed) return nullptr;
  const bool part_of_login = head.api == sasl_handshake || head.api == sasl_authenticate ||
                             (head.api == api_versions && state.login.rounds() == 0);
  return part_of_login ? nullptr : confirm_broker;
}

Handler choose_for_api_versions(const SessionState& state, const RequestHead& head) {
  constexpr std::int16_t first_with_node_id = 5;
  return state.destination->unconfirmed && head.version >= first_with_node_id
             ? relay_without_node_check
             : nullptr;
}

}  // namespace topicgate
