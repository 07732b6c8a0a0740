// How many rounds a login takes at least, where its mechanism does not show which is the last.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>

namespace topicgate {

// Too high a count would let a login end unnoticed. So each kind of login has its own, one that is
// not renewed is forgotten, and a forgotten one starts again at 1. Safe for any thread.
class LoginLengths {
 public:
  [[nodiscard]] std::size_t at_least(const std::string& kind) {
    const std::scoped_lock lock(mutex_);
    const auto found = lengths_.find(kind);
    if (found == lengths_.end()) return 1;
    if (Clock::now() - found->second.raised_at < lifetime) return found->second.rounds;
    lengths_.erase(found);
    return 1;
  }

  void raise_to(const std::string& kind, std::size_t rounds) {
    const std::scoped_lock lock(mutex_);
    if (lengths_.size() >= most_kinds && !lengths_.contains(kind)) lengths_.erase(lengths_.begin());
    Length& length = lengths_[kind];
    length = {std::max(length.rounds, rounds), Clock::now()};
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::minutes lifetime{1};
  static constexpr std::size_t most_kinds = 1024;

  struct Length {
    std::size_t rounds = 1;
    Clock::time_point raised_at;
  };

  std::mutex mutex_;
  std::map<std::string, Length> lengths_;
};

}  // namespace topicgate
