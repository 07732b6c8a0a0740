#include "proxy/session/exchange.h"

#include <fmt/format.h>

namespace topicgate {
namespace {

constexpr std::chrono::microseconds longest_turn{500};

// A handler that starts by itself has no frame, and a bare SASL token has no header.
std::optional<std::string> client_id_of(codec::ByteView frame, codec::Api api) {
  const auto header = codec::decode_request_header(frame);
  return header && header->api == api ? header->client_id : "topicgate";
}

}  // namespace

Exchange::Exchange(SessionState& state, codec::Api api, std::int16_t version, CollectedFrame frame,
                   Handler handler)
    : state_(state),
      settings_(state.context.settings),
      api_(api),
      version_(version),
      frame_(std::move(frame)),
      client_id_(client_id_of(frame_.bytes, api)),
      task_(handler(*this)) {}

void Exchange::resume() {
  awaiting_ = Awaiting::nothing;
  state_.alarm.cancel();
  resumed_ = Clock::now();
  suspended_.resume();
  if (!finished()) return;
  try {
    task_.await_resume();
  } catch (const Failure& failure) {
    state_.fail(failure.reason, failure.what());
  }
}

void Exchange::deliver(codec::ByteView reply) {
  reply_.assign(reply.begin(), reply.end());
  resume();
}

void Exchange::time_out() {
  timed_out_ = awaiting_ != Awaiting::timeout;
  resume();
}

void Exchange::charge(std::size_t bytes) {
  if (frame_.charge.raise_to(frame_.charge.bytes() + bytes)) return;
  state_.context.counters.hit(Limit::collected_total_bytes);
  throw Failure(CloseReason::limit,
                fmt::format("its {} request has too many items to fit in collected.total.max.bytes",
                            codec::name_of(api_)));
}

Task<codec::Bytes> Exchange::round_trip(codec::ByteView frame) {
  state_.pending.push(api_, version_, true);
  state_.requests.emit(frame);
  co_await Pause{*this, Awaiting::reply};
  co_return std::move(reply_);
}

Task<std::optional<codec::Bytes>> Exchange::round_trip_within(std::chrono::milliseconds limit,
                                                              codec::ByteView frame) {
  co_await earlier_replies();
  state_.alarm.set(limit);
  codec::Bytes reply = co_await round_trip(frame);
  if (!std::exchange(timed_out_, false)) co_return std::move(reply);
  state_.pending.pop();
  co_return std::nullopt;
}

Task<std::optional<codec::Bytes>> Exchange::round_trip_or_stream(std::size_t largest_held,
                                                                 codec::ReplyRewriter& rewriter) {
  rewriter_ = &rewriter;
  largest_held_reply_ = largest_held;
  state_.pending.push(api_, version_, true);
  state_.requests.emit(frame_.bytes);
  frame_.release();
  co_await Pause{*this, Awaiting::reply};
  rewriter_ = nullptr;
  if (reply_.empty()) co_return std::nullopt;
  co_return std::move(reply_);
}

void Exchange::relay(codec::ByteView frame) {
  state_.pending.push(api_, version_);
  state_.requests.emit(frame);
}

void Exchange::answer(codec::ByteView frame) {
  state_.context.counters.of(api_).observe(Clock::now() - began_);
  state_.replies.emit(frame);
}

Exchange::Pause Exchange::earlier_replies() {
  return {*this, state_.owes_no_reply() ? Awaiting::nothing : Awaiting::earlier_replies};
}

Exchange::Pause Exchange::sleep(std::chrono::milliseconds delay) {
  state_.alarm.set(delay);
  return {*this, Awaiting::timeout};
}

Task<bool> Exchange::wait_for_wake(std::chrono::milliseconds limit) {
  state_.alarm.set(limit);
  co_await Pause{*this, Awaiting::wake};
  co_return !std::exchange(timed_out_, false);
}

Exchange::Pause Exchange::yield() {
  return {*this, Clock::now() - resumed_ < longest_turn ? Awaiting::nothing : Awaiting::next_turn};
}

Failure Exchange::malformed_request() const {
  return {CloseReason::bad_request,
          fmt::format("its {} v{} request is malformed, or has more than {} list entries",
                      codec::name_of(api_), version_, codec::max_request_entries)};
}

Failure Exchange::malformed_reply(codec::Api api, std::int16_t version) {
  return {CloseReason::bad_reply,
          fmt::format("the broker's {} v{} reply is malformed", codec::name_of(api), version)};
}

}  // namespace topicgate
