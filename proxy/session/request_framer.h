// Looks at the head of each request: it passes unseen, or is collected for a handler.
#pragma once

#include <cstddef>
#include <cstdint>

#include "proxy/session/exchange.h"

namespace topicgate {

class RequestFramer final : public Framer {
 public:
  RequestFramer(SessionState* state, Budget& collected) : state_(*state), charge_(collected) {}

  [[nodiscard]] Step next(codec::ByteView available) override;

  [[nodiscard]] bool may_proceed() const;
  // From now on, a request that expects a reply is dropped. Its client will send it elsewhere, and
  // the broker must not have it twice. A record sent with acks=0 would be lost, so it still passes.
  void begin_drain() { draining_ = true; }
  [[nodiscard]] bool draining() const { return draining_; }
  [[nodiscard]] std::uint64_t requests_begun() const { return requests_begun_; }

 private:
  [[nodiscard]] Step refuse_size(codec::ByteView available, std::int32_t size);
  [[nodiscard]] Step route(codec::ByteView available, const RequestHead& head);
  [[nodiscard]] Step choose(codec::ByteView available, RequestHead head, const ApiRow& row);
  [[nodiscard]] Step route_produce(codec::ByteView available, const RequestHead& head);
  [[nodiscard]] Step pass(const RequestHead& head, bool expects_reply);
  [[nodiscard]] Step collect(codec::ByteView available, const RequestHead& head, Handler handler);
  void start(Handler handler, const RequestHead& head, codec::ByteView frame);
  void count(const RequestHead& head);

  SessionState& state_;
  Charge charge_;                  // for the frame being collected
  std::size_t rest_of_frame_ = 0;  // to pass, after a rewritten head
  std::uint64_t requests_begun_ = 0;
  bool draining_ = false;
};

}  // namespace topicgate
