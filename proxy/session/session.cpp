#include "proxy/session/session.h"

namespace topicgate {

Session::Session(SessionContext& context, Alarm& alarm, Sink& client, Sink& broker,
                 std::string client_address)
    : request_framer_(&state_, context.collected),
      reply_framer_(&state_),
      state_{.context = context,
             .alarm = alarm,
             .requests = Flow(request_framer_, broker, context.buffers),
             .replies = Flow(reply_framer_, client, context.buffers),
             .client_address = std::move(client_address)} {}

void Session::advance() {
  std::unique_ptr<Exchange>& exchange = state_.exchange;
  while (true) {
    if (exchange && exchange->finished()) {
      exchange.reset();
    } else if (exchange && exchange->awaiting() == Exchange::Awaiting::earlier_replies &&
               state_.owes_no_reply()) {
      exchange->resume();
    } else if (state_.requests.on_hold() && request_framer_.may_proceed()) {
      state_.requests.resume();
    } else {
      return;
    }
  }
}

bool Session::wants_turn() const {
  return state_.exchange && state_.exchange->awaiting() == Exchange::Awaiting::next_turn;
}

void Session::take_turn() {
  if (wants_turn()) state_.exchange->resume();
}

void Session::on_timeout() {
  if (state_.exchange) state_.exchange->time_out();
}

void Session::on_wake() {
  if (state_.exchange && state_.exchange->awaiting() == Exchange::Awaiting::wake)
    state_.exchange->resume();
}

bool Session::requests_settled() const { return !state_.exchange && !state_.requests.on_hold(); }

bool Session::replies_settled() const {
  // The replies are put on hold only when they can no longer be framed.
  return state_.replies.on_hold() || (!state_.exchange && state_.owes_no_reply());
}

}  // namespace topicgate
