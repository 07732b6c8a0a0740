#pragma once

#include <chrono>
#include <functional>

namespace topicgate {

// How a session, which has no clock and no thread, is called back. It belongs to the connection.
class Alarm {
 public:
  virtual ~Alarm() = default;

  // Session::on_timeout() follows after `delay`, unless set() or cancel() is called first.
  virtual void set(std::chrono::milliseconds delay) = 0;
  virtual void cancel() = 0;

  // A function that any thread may call, at any time. Session::on_wake() then follows, if the
  // session is still there.
  [[nodiscard]] virtual std::function<void()> waker() = 0;
};

}  // namespace topicgate
