#include "proxy/credentials/keeper.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <span>
#include <utility>

#include "proxy/observe/log.h"

namespace topicgate {
namespace {

using namespace std::chrono_literals;

constexpr conf::Milliseconds local_fetch_gap = 1s;
constexpr conf::Milliseconds shortest_fetch_gap = 250ms;
constexpr conf::Milliseconds longest_retry_gap = 4s;
constexpr conf::Milliseconds gap_after_distrust = 3s;
constexpr conf::Milliseconds gap_without_expiry = 5min;

// Refreshing with a quarter of the lifetime left allows for an outage of the provider.
conf::Milliseconds time_to_refresh(const Credential& credential) {
  if (!credential.expires) return gap_without_expiry;
  const auto life =
      std::chrono::floor<conf::Milliseconds>(*credential.expires - Credential::Clock::now());
  return std::max(shortest_fetch_gap, life * 3 / 4);
}

}  // namespace

CredentialKeeper::CredentialKeeper(CredentialSource source, Log* log)
    : source_(std::move(source)), log_(log), thread_([this] { run(); }) {}

CredentialKeeper::~CredentialKeeper() {
  std::ignore = stop({});
  thread_.join();
}

CredentialKeeper::Status CredentialKeeper::status() const {
  const std::scoped_lock lock(mutex_);
  Status now = status_;
  if (now.credential && now.credential->has_expired()) now.credential.reset();
  return now;
}

bool CredentialKeeper::prepare(std::function<void()> callback) {
  const std::scoped_lock lock(mutex_);
  const bool is_valid = status_.credential && !status_.credential->has_expired();
  if (stopping_ || (source_.is_remote && (is_valid || !status_.error.empty()))) return false;
  waiting_.push_back(std::move(callback));
  changed_.notify_all();
  return true;
}

GetCredential CredentialKeeper::getter() {
  return [this] {
    const auto ready = std::make_shared<std::promise<void>>();
    const std::future<void> prepared = ready->get_future();
    if (prepare([ready] { ready->set_value(); })) prepared.wait();
    const Status now = status();
    if (!now.credential)
      throw LoginError(now.error.empty() ? "the credential has expired" : now.error);
    return now.credential;
  };
}

void CredentialKeeper::distrust() {
  const std::scoped_lock lock(mutex_);
  next_fetch_ = std::min(next_fetch_, fetched_at_ + gap_after_distrust);
  changed_.notify_all();
}

bool CredentialKeeper::stop(conf::Milliseconds timeout) {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
  return changed_.wait_for(lock, timeout, [this] { return stopped_; });
}

void CredentialKeeper::run() {
  // A command may hold signals back. They must not end it through this thread instead.
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (const Clock::time_point due = next_fetch_; waiting_.empty() && Clock::now() < due) {
      changed_.wait_until(lock, due);
      continue;
    }
    // Whoever asks while a file is being read may know of a change that this reading misses.
    const std::size_t asked_before = waiting_.size();
    lock.unlock();
    try {
      accept(source_.fetch());
    } catch (const std::exception& error) {
      note_failure(error.what());
    }
    lock.lock();
    const auto served =
        std::span(waiting_).first(source_.is_remote ? waiting_.size() : asked_before);
    for (const auto& callback : served) callback();
    waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(served));
  }
  for (const auto& callback : std::exchange(waiting_, {})) callback();
  stopped_ = true;
  changed_.notify_all();
}

void CredentialKeeper::accept(Credential credential) {
  const std::scoped_lock lock(mutex_);
  fetched_at_ = Clock::now();
  next_fetch_ = fetched_at_ + (source_.is_remote ? time_to_refresh(credential) : local_fetch_gap);
  retry_delay_ = {};
  if (const Credential* old = status_.credential.get()) {
    if (old->secret == credential.secret) credential.salted = old->salted;
    if (old->owner != credential.owner && log_ != nullptr) {
      log_->info(
          "the credential now has another principal, so connections that use it are drained");
    }
  }
  if (!std::exchange(status_.error, {}).empty() && log_ != nullptr)
    log_->info("got a credential again");
  status_.credential = std::make_shared<const Credential>(std::move(credential));
}

// The last good credential stays for as long as it is valid.
void CredentialKeeper::note_failure(const std::string& error) {
  const std::scoped_lock lock(mutex_);
  retry_delay_ = std::clamp(2 * retry_delay_, shortest_fetch_gap, longest_retry_gap);
  fetched_at_ = Clock::now();
  next_fetch_ = fetched_at_ + retry_delay_;
  ++status_.failures;
  if (std::exchange(status_.error, error) != error && log_ != nullptr) {
    log_->error(fmt::format("cannot get a credential for the cluster: {}", error));
  }
}

}  // namespace topicgate
