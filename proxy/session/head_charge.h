// Charges the memory of the bytes that a flow buffers while its framer waits for more of them.
#pragma once

#include <fmt/format.h>

#include <cstddef>

#include "proxy/session/session_state.h"

namespace topicgate {

class HeadCharge {
 public:
  explicit HeadCharge(SessionState& state) : charge_(state.holding) {}

  // Returns `step` if the memory for it is available, and otherwise a hold.
  [[nodiscard]] Step cover(Step step, SessionState& state) {
    // A flow's blocks are up to twice as large as their content.
    const std::size_t wanted =
        step.kind == Step::Kind::need && step.bytes > always_covered ? 2 * step.bytes : 0;
    if (wanted == 0 && charge_.bytes() == 0) [[likely]] {
      return step;
    }
    if (wanted <= charge_.bytes()) {
      if (step.kind != Step::Kind::hold) charge_.release(charge_.bytes() - wanted);
      return step;
    }
    const Grant grant = state.charge_or_queue(charge_, wanted - charge_.bytes());
    if (grant == Grant::granted) return step;
    if (grant == Grant::short_of_room) return wait();
    state.context.counters.hit(Limit::collected_total_bytes);
    return state.fail(CloseReason::limit,
                      fmt::format("{} bytes of one frame need more than one connection's share of "
                                  "collected.total.max.bytes",
                                  step.bytes));
  }

  // A hold that ends when the session is woken.
  [[nodiscard]] Step wait() {
    waiting_ = true;
    return Step::hold();
  }
  void on_wake() { waiting_ = false; }
  [[nodiscard]] bool waiting() const { return waiting_; }

 private:
  static constexpr std::size_t always_covered = 2048;

  Charge charge_;
  bool waiting_ = false;
};

}  // namespace topicgate
