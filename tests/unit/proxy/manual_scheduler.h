// A session's scheduler with no clock and no thread: the test says when things happen.
#pragma once

#include <functional>
#include <utility>

#include "proxy/session/session.h"

namespace topicgate {

class ManualScheduler final : public Scheduler {
 public:
  void set_alarm(std::chrono::milliseconds) override { alarm_set_ = true; }
  void cancel_alarm() override { alarm_set_ = false; }
  std::function<void()> waker() override {
    return [this] { woken_ = true; };
  }
  void compute(std::function<void()> job) override { job_ = std::move(job); }

  // Does one thing that the session waits for, other than its alarm. False if there is none.
  bool step(Session& session) {
    session.advance();
    if (job_) {
      std::exchange(job_, nullptr)();
      session.on_computed();
    } else if (std::exchange(woken_, false)) {
      session.on_wake();
    } else if (session.wants_turn()) {
      session.take_turn();
    } else {
      return false;
    }
    return true;
  }

  void run_to_rest(Session& session) {
    while (step(session)) continue;
  }

  void ring_alarm(Session& session) {
    if (std::exchange(alarm_set_, false)) session.on_timeout();
    run_to_rest(session);
  }

 private:
  std::function<void()> job_;
  bool alarm_set_ = false;
  bool woken_ = false;
};

}  // namespace topicgate
