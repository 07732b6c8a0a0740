// One thread for computations that would hold up a loop. They run in the order of arrival.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace topicgate {

class Background {
 public:
  ~Background() { stop(); }

  // Any thread may call this. The job must not throw.
  void post(std::function<void()> job);
  // Waits for the job that is running. Others, and later ones, are dropped.
  void stop();

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  bool stopping_ = false;
  std::thread thread_{[this] { run(); }};
};

}  // namespace topicgate
