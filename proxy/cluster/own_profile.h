// topicgate's own reading of the cluster's profile, under upstream.lookups=own. The probe writes
// it, and all threads read it.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "interceptors/model/profile.h"
#include "proxy/observe/log.h"

namespace topicgate {

class OwnProfile {
 public:
  struct Reading {
    std::shared_ptr<const policy::Profile> profile;  // the last one that succeeded, or null
    std::optional<std::chrono::system_clock::time_point> read_at;
    bool stale = false;  // the last attempt failed
  };

  explicit OwnProfile(Log& log) : log_(log) {}

  void update(policy::Profile profile);
  void fail(std::string_view cause);

  [[nodiscard]] Reading reading() const;
  [[nodiscard]] bool attempted() const;
  // Calls back, on any thread, once the first attempt has ended.
  void when_attempted(std::function<void()> callback);

 private:
  void tell_waiting();

  Log& log_;
  mutable std::mutex mutex_;
  Reading reading_;
  std::vector<std::function<void()>> waiting_;
};

}  // namespace topicgate
