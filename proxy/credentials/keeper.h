// Refreshes topicgate's own credential on a separate thread. All connections share it.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "proxy/credentials/source.h"

namespace topicgate {

class Log;

class CredentialKeeper {
 public:
  struct Status {
    std::shared_ptr<const Credential> credential;  // null unless there is a valid one
    std::string error;                             // of the last attempt; empty if it succeeded
    std::uint64_t failures = 0;
  };

  // `log` may be null.
  CredentialKeeper(CredentialSource source, Log* log);
  ~CredentialKeeper();

  [[nodiscard]] Status status() const;
  // Call this before a login. If it returns true, a refresh is under way, and `callback` runs when
  // it ends, on any thread. It must not block. While the provider is down, this returns false.
  [[nodiscard]] bool prepare(std::function<void()> callback);
  // The same for a thread that may block.
  [[nodiscard]] GetCredential getter();
  // The broker has refused the credential, which may have been revoked.
  void distrust();
  // False if a fetch is still stuck after that long.
  [[nodiscard]] bool stop(conf::Milliseconds timeout);

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  void accept(Credential credential);
  void note_failure(const std::string& error);

  const CredentialSource source_;
  Log* const log_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Status status_;
  std::vector<std::function<void()>> waiting_;
  Clock::time_point fetched_at_;
  Clock::time_point next_fetch_;
  conf::Milliseconds retry_delay_{};
  bool stopping_ = false;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace topicgate
