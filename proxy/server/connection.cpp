// Relaying, and the ways in which it ends.
#include "proxy/server/connection.h"

#include <fmt/format.h>

namespace topicgate {
namespace {

// How long a client that we are sending away may keep us waiting.
constexpr conf::Milliseconds parting_timeout{1000};

PeerState state_of(const Stream& stream) {
  return {stream.input_ended(), stream.broken(), stream.delivered()};
}

}  // namespace

void Connection::on_client_ready(int events) {
  handle([&] {
    if ((events & UV_WRITABLE) != 0) client_.on_writable();
    if ((events & UV_READABLE) == 0 || session_.failure()) return;
    phase_ == Phase::proxy_header ? read_proxy_header() : requests_.on_readable(host_.buffers);
  });
  waited_for_close_ = {};
}

void Connection::on_broker_ready(int events) {
  handle([&] {
    if ((events & UV_WRITABLE) != 0) broker_.on_writable();
    if ((events & UV_READABLE) != 0) replies_.on_readable(host_.buffers);
  });
  waited_for_close_ = {};
}

void Connection::take_turn() {
  turn_requested_ = false;
  handle([this] { session_.take_turn(); });
  waited_for_close_ = {};
}

void Connection::on_timeout() {
  handle([this] { session_.on_timeout(); });
}

void Connection::on_wake() {
  handle([this] { session_.on_wake(); });
}

bool Connection::drain() {
  if (session_.draining()) return false;
  handle([this] { session_.begin_drain(); });
  return true;
}

void Connection::settle() {
  if (client_.input_ended() || broker_.input_ended()) notice_tls_failures();
  if (setup_) advance_setup();
  session_.advance();
  if (session_.wants_turn() && !std::exchange(turn_requested_, true)) host_.on_wants_turn(*this);
  if (client_.input_ended() || broker_.input_ended() || session_.failure() || session_.draining()) {
    advance_closing();
  }
  client_.watch(requests_.wants_input() && !session_.failure());
  broker_.watch(replies_.wants_input());
}

void Connection::advance_closing() {
  if (!ending_) {
    ending_ = session_.draining()     ? CloseReason::drained
              : client_.input_ended() ? CloseReason::client_closed
                                      : CloseReason::broker_closed;
  }
  const bool drained = session_.draining() && session_.requests().between_steps();
  // Judged before the half-closes below, whose own acknowledgement is not worth waiting for.
  closing_ = next_closing_state(
      closing_, {.client = state_of(client_),
                 .broker = state_of(broker_),
                 .session = session_.failure() ? SessionEnd::failed
                            : drained          ? SessionEnd::drained
                                               : SessionEnd::none,
                 .relaying = !setup_,
                 .requests_settled = session_.requests_settled() && !broker_needs_time(),
                 .replies_settled = session_.replies_settled(),
                 .reply_in_making = session_.wants_turn()});
  if (requests_have_ended(closing_) && broker_.is_open()) broker_.end_output();
  if (replies_have_ended(closing_)) client_.end_output();
  if (closing_ == ClosingState::closed) close(*ending_);
}

// Kafka drops a request that arrives together with both the end of the TLS handshake and our leave.
bool Connection::broker_needs_time() const {
  return broker_.tls() != nullptr && !broker_.tls()->has_heard_data() &&
         session_.requests_begun() > 0 && waited_for_close_ < parting_timeout;
}

void Connection::on_tick(conf::Milliseconds elapsed) {
  if (ending_) {
    handle([&] { check_close_deadline(elapsed); });
  }
  if (phase_ != Phase::closed && !session_.failure()) check_request_deadlines(elapsed);
}

// Only time in which we are waiting for the client counts, so a long poll or a broker's
// back-pressure never ends a connection.
void Connection::check_request_deadlines(conf::Milliseconds elapsed) {
  const conf::Limits& limits = settings().limits;
  const std::uint64_t begun = session_.requests_begun();
  const bool between_requests = begun > 0 && session_.requests().between_steps();
  if (begun != std::exchange(requests_at_last_tick_, begun) || between_requests) {
    waited_for_request_ = {};
    return;
  }
  if (begun > 0 && !requests_.wants_input()) return;
  waited_for_request_ += elapsed;
  const bool in_request = !setup_ && !session_.requests().between_steps();
  if (in_request && waited_for_request_ > limits.frame_timeout) {
    host_.sessions.counters.hit(Limit::frame_timeout);
    abort(CloseReason::timeout, "a request was not finished within request.frame.timeout.ms");
  } else if (begun == 0 && waited_for_request_ > limits.setup_timeout) {
    host_.sessions.counters.hit(Limit::setup_timeout);
    abort(CloseReason::timeout,
          fmt::format("{} within connection.setup.timeout.ms",
                      phase_ == Phase::dialing || phase_ == Phase::broker_handshake
                          ? "the broker was not reached"
                          : "no request came"));
  }
}

void Connection::check_close_deadline(conf::Milliseconds elapsed) {
  const bool parting = session_.failure() || (session_.draining() && replies_have_ended(closing_));
  const bool half_closed = parting || client_.input_ended() || broker_.input_ended();
  if (!half_closed) return;
  waited_for_close_ += elapsed;
  if (waited_for_close_ > settings().limits.close_timeout) {
    host_.sessions.counters.hit(Limit::close_timeout);
    abort(CloseReason::timeout, "it was half closed for connection.close.timeout.ms");
  } else if (parting && waited_for_close_ > parting_timeout && !broker_.backlogged() &&
             !client_.backlogged()) {
    close(*ending_);
  }
}

void Connection::abort(CloseReason reason, const std::string& text) {
  session_.fail(reason, text);
  close(reason);
}

void Connection::close(CloseReason reason) {
  if (std::exchange(phase_, Phase::closed) == Phase::closed) return;
  const std::optional<Failure>& failure = session_.failure();
  if (failure) reason = failure->reason;
  host_.sessions.counters.close(reason);

  const bool expected = !failure || reason == CloseReason::wrong_broker;
  const auto level = !expected ? conf::LogLevel::warn
                     : failure ? conf::LogLevel::info
                               : conf::LogLevel::debug;
  if (host_.log.shows(level)) {
    host_.log.limited(level,
                      fmt::format("closed the connection of {}: {}", session_.client_address(),
                                  failure ? failure->what()
                                          : close_reason_names[static_cast<std::size_t>(reason)]));
  }
  if (setup_) setup_->dialer.reset();
  client_.close();
  broker_.close();
  host_.on_closed(*this);
}

}  // namespace topicgate
