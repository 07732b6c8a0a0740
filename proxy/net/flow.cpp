#include "proxy/net/flow.h"

#include <algorithm>
#include <utility>

namespace topicgate {

void Flow::feed(codec::ByteView bytes) {
  if (held_.empty()) {
    held_.append(bytes.subspan(cut(bytes)));
    return;
  }
  held_.append(bytes);
  if (!on_hold_ && held_.size() >= needed_) resume();
}

void Flow::resume() {
  on_hold_ = false;
  if (!held_.empty()) held_.consume(cut(held_.view()));
}

void Flow::emit(codec::ByteView bytes) {
  invariant(to_pass_ == 0, "our own bytes go between frames");
  if (!cutting_) {
    sink_.send(bytes);
    return;
  }
  queue_run();
  sink_.queue(bytes);
}

// Returns how many bytes were passed or dropped.
std::size_t Flow::cut(codec::ByteView bytes) {
  invariant(!std::exchange(cutting_, true), "a framer does not feed its own flow");
  needed_ = 0;
  run_ = bytes.first(0);
  codec::ByteView rest = bytes;
  while (!rest.empty() && needed_ == 0 && !on_hold_) {
    if (to_pass_ > 0) {
      const std::size_t count = std::min(to_pass_, rest.size());
      to_pass_ -= count;
      run_ = {run_.data(), run_.size() + count};
      rest = rest.subspan(count);
    } else if (to_drop_ > 0) {
      const std::size_t count = std::min(to_drop_, rest.size());
      to_drop_ -= count;
      queue_run();
      rest = rest.subspan(count);
      run_ = rest.first(0);
    } else {
      const Step step = framer_.next(rest);
      invariant(step.kind == Step::Kind::hold ||
                    step.bytes > (step.kind == Step::Kind::need ? rest.size() : 0),
                "each step of a framer makes progress");
      to_pass_ = step.kind == Step::Kind::pass ? step.bytes : 0;
      to_drop_ = step.kind == Step::Kind::drop ? step.bytes : 0;
      needed_ = step.kind == Step::Kind::need ? step.bytes : 0;
      on_hold_ = step.kind == Step::Kind::hold;
    }
  }
  cutting_ = false;
  sink_.send(run_);
  return bytes.size() - rest.size();
}

void Flow::queue_run() {
  sink_.queue(run_);
  run_ = run_.last(0);
}

}  // namespace topicgate
