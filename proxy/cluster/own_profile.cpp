#include "proxy/cluster/own_profile.h"

#include <fmt/format.h>

#include <utility>

namespace topicgate {

void OwnProfile::update(policy::Profile profile) {
  const std::scoped_lock lock(mutex_);
  if (!reading_.profile || reading_.stale || *reading_.profile != profile) {
    log_.info("read the cluster's profile");
    reading_.profile = std::make_shared<const policy::Profile>(std::move(profile));
  }
  reading_.read_at = std::chrono::system_clock::now();
  reading_.stale = false;
  tell_waiting();
}

void OwnProfile::fail(std::string_view cause) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(reading_.stale, true)) {
    log_.warn(
        fmt::format("cannot read the cluster's profile (upstream.lookups=own), so it is {}: {}",
                    reading_.profile ? "stale" : "missing", cause));
  }
  tell_waiting();
}

OwnProfile::Reading OwnProfile::reading() const {
  const std::scoped_lock lock(mutex_);
  return reading_;
}

bool OwnProfile::attempted() const {
  const Reading now = reading();
  return now.profile || now.stale;
}

void OwnProfile::when_attempted(std::function<void()> callback) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(callback));
  if (reading_.profile || reading_.stale) tell_waiting();
}

void OwnProfile::tell_waiting() {
  for (const auto& callback : std::exchange(waiting_, {})) callback();
}

}  // namespace topicgate
