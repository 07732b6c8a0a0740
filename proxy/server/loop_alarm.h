#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "proxy/net/mailbox.h"
#include "proxy/session/alarm.h"

namespace topicgate {

// A session's alarm on a worker's loop. Few connections ever use theirs, so it starts empty.
template <class Owner>
class LoopAlarm final : public Alarm {
 public:
  // `owner` has loop(), mailbox(), on_timeout() and on_wake().
  explicit LoopAlarm(Owner& owner) : owner_(owner) {}

  void set(std::chrono::milliseconds delay) override { timer()->after(delay); }
  void cancel() override {
    if (timer_) timer_->stop();
  }

  [[nodiscard]] std::function<void()> waker() override {
    return [sender = owner_.mailbox().sender(), alive = std::weak_ptr(timer()), owner = &owner_] {
      sender.post([alive, owner] {
        if (!alive.expired()) owner->on_wake();
      });
    };
  }

 private:
  const std::shared_ptr<Timer>& timer() {
    if (!timer_) timer_ = std::make_shared<Timer>(owner_.loop(), [this] { owner_.on_timeout(); });
    return timer_;
  }

  Owner& owner_;
  std::shared_ptr<Timer> timer_;  // its life also tells a waker whether the owner is still there
};

}  // namespace topicgate
