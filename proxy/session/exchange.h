// One run of a handler, usually for a client's request, and all that the handler can do.
//
// Until the handler returns, the client's later requests wait. That costs nothing, as a broker
// takes one request at a time anyway, and it keeps requests and replies in order by itself.
#pragma once

#include <chrono>
#include <coroutine>
#include <memory>
#include <optional>

#include "codec/frame.h"
#include "codec/reply_rewriter.h"
#include "interceptors/item.h"
#include "proxy/session/session_state.h"
#include "proxy/session/task.h"

namespace topicgate {

class Exchange {
 public:
  enum class Awaiting : std::uint8_t { nothing, reply, earlier_replies, next_turn, timeout, wake };

  struct Pause {
    Exchange& exchange;
    Awaiting awaiting;

    [[nodiscard]] bool await_ready() const { return awaiting == Awaiting::nothing; }
    void await_suspend(std::coroutine_handle<> handler) const {
      exchange.awaiting_ = awaiting;
      exchange.suspended_ = handler;
    }
    void await_resume() const {}
  };

  Exchange(SessionState& state, codec::Api api, std::int16_t version, CollectedFrame frame,
           Handler handler);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  // For the session.
  [[nodiscard]] Awaiting awaiting() const { return awaiting_; }
  [[nodiscard]] bool finished() const { return task_.coroutine().done(); }
  void resume();
  void deliver(codec::ByteView reply);
  void time_out();
  [[nodiscard]] bool streams_reply(std::size_t size) const {
    return rewriter_ != nullptr && size > largest_held_reply_;
  }
  [[nodiscard]] codec::ReplyRewriter& rewriter() const { return *rewriter_; }
  void on_streamed() { awaiting_ = Awaiting::earlier_replies; }

  // For the handler.
  [[nodiscard]] SessionState& state() const { return state_; }
  // As they were when the request came, whatever is reloaded meanwhile.
  [[nodiscard]] const conf::Settings& settings() const { return *settings_; }
  [[nodiscard]] HandlerServices& services() const { return state_.context.handlers; }
  [[nodiscard]] codec::Api api() const { return api_; }
  [[nodiscard]] std::int16_t version() const { return version_; }
  [[nodiscard]] CollectedFrame& frame() { return frame_; }
  [[nodiscard]] const std::optional<std::string>& client_id() const { return client_id_; }
  [[nodiscard]] policy::Caller caller() const {
    return {client_id_.value_or(""), state_.login.principal()};
  }

  // Counts memory that the request has grown to against collected.total.max.bytes, or throws.
  void charge(std::size_t bytes);

  template <class Body>
  [[nodiscard]] codec::Request<Body> decode_request() {
    auto request = codec::decode_request<Body>(frame_.bytes);
    if (!request) throw malformed_request();
    charge(request->entries * bytes_per_entry);

    return std::move(*request);
  }

  template <class Body>
  [[nodiscard]] static codec::Response<Body> decode_reply(codec::ByteView reply, codec::Api api,
                                                          std::int16_t version) {
    auto response = codec::decode_response<Body>(reply, api, version);
    if (!response) throw malformed_reply(api, version);
    return std::move(*response);
  }

  // Sends a frame, which must outlive the call, and yields the reply. The client sees neither.
  Task<codec::Bytes> round_trip(codec::ByteView frame);
  // Yields nothing if no reply has come in time. The broker takes one request at a time, so the
  // connection is then of no more use: the handler answers its client and throws a Failure.
  Task<std::optional<codec::Bytes>> round_trip_within(std::chrono::milliseconds limit,
                                                      codec::ByteView frame);
  // Sends frame() and releases it. A reply of up to `largest_held` bytes is yielded. A larger one
  // streams to the client through `rewriter`, and nothing is yielded once it has gone.
  Task<std::optional<codec::Bytes>> round_trip_or_stream(std::size_t largest_held,
                                                         codec::ReplyRewriter& rewriter);
  // Sends the request on for good: its reply goes to the client like any other.
  void relay(codec::ByteView frame);
  // Only after a round trip or earlier_replies(), or it could overtake another reply.
  void answer(codec::ByteView frame);
  template <class Body>
  void answer(const codec::Response<Body>& response) {
    answer(codec::encode_response(response.header, response.body, api_, version_));
  }

  [[nodiscard]] Pause earlier_replies();
  [[nodiscard]] Pause sleep(std::chrono::milliseconds delay);
  // Ends when a waker of this session is called, or after `limit`. The call may be a late one that
  // was meant for an earlier wait, so check what was waited for. Yields false on the timeout.
  Task<bool> wait_for_wake(std::chrono::milliseconds limit);
  [[nodiscard]] std::function<void()> waker() { return state_.alarm.waker(); }
  // Await this in every loop over a request's items. When the handler has computed for a while, it
  // lets the worker's other connections have a turn.
  [[nodiscard]] Pause yield();

  [[nodiscard]] Failure malformed_request() const;
  [[nodiscard]] static Failure malformed_reply(codec::Api api, std::int16_t version);

 private:
  using Clock = std::chrono::steady_clock;
  // A few bytes on the wire become strings and vectors.
  static constexpr std::size_t bytes_per_entry = 128;

  SessionState& state_;
  const std::shared_ptr<const conf::Settings> settings_;
  const codec::Api api_;
  const std::int16_t version_;
  CollectedFrame frame_;
  const std::optional<std::string> client_id_;
  codec::Bytes reply_;
  codec::ReplyRewriter* rewriter_ = nullptr;
  std::size_t largest_held_reply_ = 0;
  const Clock::time_point began_ = Clock::now();
  Clock::time_point resumed_;
  Awaiting awaiting_ = Awaiting::nothing;
  bool timed_out_ = false;
  Task<> task_;  // after all that the handler refers to, so that it is destroyed first
  std::coroutine_handle<> suspended_ = task_.coroutine();
};

}  // namespace topicgate
