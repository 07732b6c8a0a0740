// Takes up a changed policy or certificate, on a thread of its own since files can block.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "conf/load.h"
#include "proxy/observe/log.h"
#include "proxy/server/runtime.h"

namespace topicgate {

class Reloader {
 public:
  struct Status {
    Runtime runtime;
    std::chrono::system_clock::time_point loaded_at = std::chrono::system_clock::now();
    std::uint64_t successes = 0;
    std::uint64_t failures = 0;
    bool last_failed = false;
  };

  // `publish` runs on the reloading thread, with a runtime that is valid in full.
  Reloader(conf::Sources sources, Runtime first, Log& log,
           std::function<void(const Runtime&)> publish);
  ~Reloader();

  void reload_now();
  // Nothing is published after this. False if a reload is still at work after that long.
  [[nodiscard]] bool stop(conf::Milliseconds patience);
  [[nodiscard]] Status status() const;

 private:
  using Contents = std::vector<std::string>;

  void run();
  [[nodiscard]] Contents read_watched_files() const;
  void reload();

  const conf::Sources sources_;
  const std::shared_ptr<const conf::Settings> started_with_;
  Log& log_;
  const std::function<void(const Runtime&)> publish_;
  // The newest settings that parsed. Their TLS files are watched even if they did not load.
  conf::Settings watched_;
  Contents loaded_contents_ = read_watched_files();

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Status status_;
  bool requested_ = false;
  bool stopping_ = false;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace topicgate
