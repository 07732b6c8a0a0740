#include "proxy/cluster/discovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "proxy/client/cluster_client.h"
#include "proxy/client/describe.h"
#include "proxy/client/read_profile.h"
#include "proxy/cluster/broker_list.h"
#include "proxy/credentials/keeper.h"

namespace topicgate {
namespace {

// However many clients dial an absent broker, the cluster sees at most ten probes a second.
constexpr conf::Milliseconds shortest_probe_gap{100};
constexpr conf::Milliseconds probe_gap_while_down{1000};

}  // namespace

Discovery::Discovery(const conf::Settings& settings, TlsSide tls, CredentialKeeper* credentials,
                     Directory& directory, OwnProfile& profile, Log& log)
    : settings_(settings.upstream),
      login_(settings.login),
      credentials_(credentials),
      directory_(directory),
      profile_(profile),
      log_(log),
      wants_login_(settings_.sasl),
      tls_(std::move(tls)),
      thread_([this] { run(); }) {}

Discovery::~Discovery() {
  std::ignore = stop({});
  thread_.join();
}

void Discovery::use(TlsSide tls) {
  const std::scoped_lock lock(mutex_);
  tls_ = std::move(tls);
}

void Discovery::refresh(std::function<void()> callback) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(callback));
  changed_.notify_all();
}

ServerChecks::Status Discovery::check(const conf::Address& address,
                                      ServerChecks::Callback callback) {
  const std::scoped_lock lock(mutex_);
  return checks_.check(settings_.route_to(address), tls_, std::move(callback));
}

ClusterClient Discovery::connect() {
  std::unique_lock lock(mutex_);
  const TlsSide tls = tls_;
  lock.unlock();
  std::string failure;
  for (const conf::Address& address : directory_.entry_points()) {
    try {
      ClusterClient client(settings_.route_to(address), tls.context.get(),
                           settings_.connect_timeout);
      log_in(client);
      return client;
    } catch (const ClientError& error) {
      if (error.kind == ClientError::Kind::login) throw;  // the others would say the same
      failure = error.what();
    }
  }
  throw std::runtime_error(failure);
}

bool Discovery::stop(conf::Milliseconds timeout) {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
  return changed_.wait_for(lock, timeout, [this] { return stopped_; }) &&
         checks_.wait_until_idle(timeout);
}

void Discovery::run() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    const auto callbacks = std::exchange(waiting_, {});
    const TlsSide tls = tls_;
    lock.unlock();
    // A broker logs a refused Metadata request, so routine probes do not repeat it.
    probe(tls, !settings_.sasl && (!wants_login_ || !callbacks.empty()));
    for (const auto& callback : callbacks) callback();
    lock.lock();

    const auto gap =
        up() ? settings_.probe_interval : std::min(settings_.probe_interval, probe_gap_while_down);
    changed_.wait_for(lock, shortest_probe_gap, [this] { return stopping_; });
    changed_.wait_for(lock, gap - shortest_probe_gap,
                      [this] { return stopping_ || !waiting_.empty(); });
  }
  stopped_ = true;
  changed_.notify_all();
}

void Discovery::probe(const TlsSide& tls, bool needs_brokers) {
  std::string failures;
  for (const conf::Address& address : directory_.entry_points()) {
    try {
      ask(address, tls, needs_brokers);
    } catch (const std::exception& error) {
      failures += fmt::format("{}{}", failures.empty() ? "" : "; ", error.what());
      continue;
    }
    directory_.prefer(address);
    if (!failures.empty()) log_.warn(fmt::format("passing over a server: {}", failures));
    if (health_.exchange(Health::up) != Health::up) {
      log_.info(fmt::format("the cluster answers at {}", address.text()));
    }
    return;
  }
  if (settings_.own_lookups) profile_.fail("the cluster cannot be reached");
  if (health_.exchange(Health::down) != Health::down) {
    log_.error(fmt::format("cannot reach the cluster (bootstrap.servers): {}", failures));
  }
}

void Discovery::ask(const conf::Address& address, const TlsSide& tls, bool needs_brokers) {
  ClusterClient client(settings_.route_to(address), tls.context.get(), settings_.connect_timeout);
  if (settings_.own_lookups) return read_own_profile(client, tls);
  if (credentials_ != nullptr) return read_brokers_with_login(client);
  if (!needs_brokers) return;
  try {
    directory_.learn(addresses_of(client.call(codec::Api::metadata, brokers_request()).brokers));
    wants_login_ = false;
  } catch (const ClientError& error) {
    // Before a login, a SASL listener answers ApiVersions and hangs up on anything else.
    if (error.kind != ClientError::Kind::closed) throw;
    wants_login_ = true;
  }
}

void Discovery::log_in(ClusterClient& client) const {
  if (credentials_ != nullptr) client.log_in(login_, credentials_->getter());
}

// The cluster has answered, so a refused login says nothing about its health.
void Discovery::read_brokers_with_login(ClusterClient& client) try {
  log_in(client);
  directory_.learn(addresses_of(client.call(codec::Api::metadata, brokers_request()).brokers));
  wants_login_ = false;
  login_error_.clear();
} catch (const ClientError& error) {
  if (error.kind != ClientError::Kind::login) throw;
  wants_login_ = true;
  if (login_error_ != error.what()) {
    login_error_ = error.what();
    log_.error(fmt::format("the probe cannot log in at {}", login_error_));
  }
}

// A failure here says nothing about the cluster's health either.
void Discovery::read_own_profile(ClusterClient& client, const TlsSide& tls) try {
  log_in(client);
  ClusterReading reading = read_profile(client, [&](const conf::Address& address) {
    ClusterClient other(settings_.route_to(address), tls.context.get(), settings_.connect_timeout);
    log_in(other);
    return other;
  });
  directory_.learn(addresses_of(reading.brokers));
  if (reading.broker_config.error_code == 0) return profile_.update(std::move(reading.profile));
  profile_.fail(fmt::format("{}; its user needs DescribeConfigs on the cluster",
                            failure_text(reading.broker_config)));
} catch (const ClientError& error) {
  const bool lacks_login = error.kind == ClientError::Kind::closed && login_.mechanism.empty();
  wants_login_ = wants_login_ || lacks_login || error.kind == ClientError::Kind::login;
  profile_.fail(
      fmt::format("{}{}", error.what(),
                  lacks_login ? "; if it wants a login, set upstream.sasl.mechanism" : ""));
}

}  // namespace topicgate
