// Probes the cluster from a thread of its own: is it up, where are its brokers, and, under
// upstream.lookups=own, what is its profile?
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "conf/settings.h"
#include "proxy/cluster/directory.h"
#include "proxy/cluster/own_profile.h"
#include "proxy/cluster/server_checks.h"
#include "proxy/tls/context.h"

namespace topicgate {

class ClusterClient;
class CredentialKeeper;

class Discovery {
 public:
  // With `credentials`, the probe logs in.
  Discovery(const conf::Settings& settings, TlsSide tls, CredentialKeeper* credentials,
            Directory& directory, OwnProfile& profile, Log& log);
  ~Discovery();

  void use(TlsSide tls);
  // Calls back, on the probing thread, after a probe that began later than this call.
  void refresh(std::function<void()> callback);
  [[nodiscard]] ServerChecks::Status check(const conf::Address& address,
                                           ServerChecks::Callback callback);
  // A connection to any broker, with topicgate's own login. It blocks, and throws if there is none.
  [[nodiscard]] ClusterClient connect();
  // False if a probe is still stuck in the network after that long.
  [[nodiscard]] bool stop(conf::Milliseconds timeout);

  [[nodiscard]] bool up() const { return health_ == Health::up; }
  [[nodiscard]] bool may_list_brokers() const { return !settings_.sasl || credentials_ != nullptr; }
  // Only a client's login may show where the brokers are.
  [[nodiscard]] bool wants_login() const {
    return wants_login_ || (login_.mode == conf::LoginMode::mapped && !up());
  }

 private:
  enum class Health : std::uint8_t { unknown, up, down };

  void run();
  void probe(const TlsSide& tls, bool needs_brokers);
  void ask(const conf::Address& address, const TlsSide& tls, bool needs_brokers);
  void log_in(ClusterClient& client) const;
  void read_brokers_with_login(ClusterClient& client);
  void read_own_profile(ClusterClient& client, const TlsSide& tls);

  const conf::UpstreamSettings settings_;
  const conf::LoginSettings login_;
  CredentialKeeper* const credentials_;
  Directory& directory_;
  OwnProfile& profile_;
  Log& log_;
  std::atomic<Health> health_ = Health::unknown;
  std::atomic<bool> wants_login_;
  std::string login_error_;  // the probe's last, so that it is logged once
  ServerChecks checks_{settings_.connect_timeout};

  std::mutex mutex_;
  std::condition_variable changed_;
  TlsSide tls_;
  std::vector<std::function<void()>> waiting_;
  bool stopping_ = false;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace topicgate
