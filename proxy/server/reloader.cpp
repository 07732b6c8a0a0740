#include "proxy/server/reloader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "conf/file.h"
#include "conf/reload.h"

namespace topicgate {
namespace {

// A file that is saved in place is empty, then partial. A part of a policy may well be valid, and
// would let topics through, so a change counts only once it has stood for this long.
constexpr conf::Milliseconds settling_time{200};

}  // namespace

Reloader::Reloader(conf::Sources sources, Runtime first, Log& log,
                   std::function<void(const Runtime&)> publish)
    : sources_(std::move(sources)),
      started_with_(first.settings),
      log_(log),
      publish_(std::move(publish)),
      watched_(*first.settings),
      status_{std::move(first)},
      thread_([this] { run(); }) {}

Reloader::~Reloader() {
  std::ignore = stop({});
  thread_.join();
}

bool Reloader::stop(conf::Milliseconds patience) {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
  return changed_.wait_for(lock, patience, [this] { return stopped_; });
}

void Reloader::reload_now() {
  const std::scoped_lock lock(mutex_);
  requested_ = true;
  changed_.notify_all();
}

Reloader::Status Reloader::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

// Contents are compared, as neither a watch nor a time stamp survives Kubernetes' symlink swap.
void Reloader::run() {
  const conf::Milliseconds interval = started_with_->reload_interval;
  const auto woken = [this] { return stopping_ || requested_; };
  Contents last_seen = loaded_contents_;
  while (true) {
    std::unique_lock lock(mutex_);
    if (interval == conf::Milliseconds::zero()) {
      changed_.wait(lock, woken);
    } else {
      changed_.wait_for(lock, last_seen == loaded_contents_ ? interval : settling_time, woken);
    }
    if (stopping_) {
      stopped_ = true;
      changed_.notify_all();
      return;
    }
    const bool requested = std::exchange(requested_, false);
    lock.unlock();

    const Contents before = std::exchange(last_seen, read_watched_files());
    if (requested || (last_seen != loaded_contents_ && last_seen == before)) {
      loaded_contents_ = last_seen;
      reload();
    }
  }
}

Reloader::Contents Reloader::read_watched_files() const {
  std::vector<std::string> paths{sources_.file, watched_.profile_file.path};
  for (const auto& more :
       {watched_.listener.ssl.paths(), watched_.upstream.ssl.paths(), identity_files(watched_)}) {
    paths.insert(paths.end(), more.begin(), more.end());
  }
  Contents contents;
  for (const std::string& path : paths) {
    try {
      contents.push_back(path.empty() ? "" : path + '\0' + conf::read_file(path, path));
    } catch (const std::exception& error) {
      contents.emplace_back(error.what());  // a change too, which the reload will report
    }
  }
  return contents;
}

void Reloader::reload() {
  try {
    const conf::Settings wanted = conf::load(sources_);
    // What was just loaded may have changed again since, so it keeps the contents seen before.
    const Contents seen = loaded_contents_;
    const int files_loaded = wanted.profile_file.path == watched_.profile_file.path ? 2 : 1;
    watched_ = conf::reloaded(*status().runtime.settings, wanted);
    loaded_contents_ = read_watched_files();  // the paths may be new
    std::copy_n(seen.begin(), files_loaded, loaded_contents_.begin());

    const Runtime runtime = load_runtime(watched_);
    if (const std::scoped_lock lock(mutex_); !stopping_) publish_(runtime);
    for (const std::string& warning : wanted.warnings) log_.warn(warning);
    for (const std::string& problem : runtime.identities->problems) log_.warn(problem);
    for (const std::string& key : conf::keys_needing_restart(*started_with_, wanted)) {
      log_.warn(fmt::format("{} has changed, and takes effect only after a restart", key));
    }
    log_.info("reloaded the policy and the certificates");
    const std::scoped_lock lock(mutex_);
    status_ = {
        .runtime = runtime, .successes = status_.successes + 1, .failures = status_.failures};
  } catch (const std::exception& error) {
    log_.warn(fmt::format("cannot reload, so the last good settings stay: {}", error.what()));
    const std::scoped_lock lock(mutex_);
    ++status_.failures;
    status_.last_failed = true;
  }
}

}  // namespace topicgate
