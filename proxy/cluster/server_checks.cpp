#include "proxy/cluster/server_checks.h"

#include <algorithm>
#include <utility>

#include "proxy/client/cluster_client.h"

namespace topicgate {
namespace {

// However many clients come, a server is asked at most ten times a second.
constexpr conf::Milliseconds check_lasts{100};

}  // namespace

ServerChecks::Status ServerChecks::check(const conf::Route& route, const TlsSide& tls,
                                         Callback callback) {
  const std::scoped_lock lock(mutex_);
  Checked& server = servers_[route.advertised];
  const Clock::time_point now = Clock::now();
  if (server.waiting.empty()) {
    if (now - server.asked_at < check_lasts) {
      if (!server.failed) return Status::answers;
      callback(false);
      return Status::doubtful;
    }
    server.thread = std::jthread([this, route, tls, &server] { run(route, tls, server); });
    server.asked_at = now;
  }
  server.waiting.push_back(std::move(callback));
  return server.failed || now - server.asked_at > head_start ? Status::doubtful : Status::pending;
}

void ServerChecks::run(const conf::Route& route, const TlsSide& tls, Checked& server) {
  bool answered = true;
  try {
    const ClusterClient client(route, tls.context.get(), timeout_);
  } catch (const std::exception&) {
    answered = false;
  }
  const std::scoped_lock lock(mutex_);
  server.failed = !answered;
  for (const Callback& callback : std::exchange(server.waiting, {})) callback(answered);
  finished_.notify_all();
}

bool ServerChecks::wait_until_idle(conf::Milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return finished_.wait_for(lock, timeout, [this] {
    return std::ranges::all_of(servers_,
                               [](const auto& server) { return server.second.waiting.empty(); });
  });
}

}  // namespace topicgate
