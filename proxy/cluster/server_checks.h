// Health checks of bootstrap servers. The kernel accepts connections for a server that hangs, so a
// successful connect proves nothing. Each check has its own thread, so a silent server delays no
// other.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "proxy/tls/context.h"

namespace topicgate {

class ServerChecks {
 public:
  // How long one server is waited for before the next is asked too.
  static constexpr conf::Milliseconds head_start{250};

  enum class Status : std::uint8_t {
    answers,  // it has just done so; nothing is asked, and there is no callback
    pending,
    doubtful,  // it failed last time, or is past its head start
  };
  // Runs on the checking thread, and must not block.
  using Callback = std::function<void(bool answered)>;

  explicit ServerChecks(conf::Milliseconds timeout) : timeout_(timeout) {}

  [[nodiscard]] Status check(const conf::Route& route, const TlsSide& tls, Callback callback);
  // False if a check is still stuck in the network after that long.
  [[nodiscard]] bool wait_until_idle(conf::Milliseconds timeout);

 private:
  using Clock = std::chrono::steady_clock;

  struct Checked {
    Clock::time_point asked_at;
    bool failed = false;
    std::vector<Callback> waiting;  // not empty while it is being asked
    std::jthread thread;
  };

  void run(const conf::Route& route, const TlsSide& tls, Checked& server);

  const conf::Milliseconds timeout_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::map<conf::Address, Checked> servers_;  // last, as it joins the threads
};

}  // namespace topicgate
