#include "proxy/server/worker.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "proxy/handlers/apis.h"

namespace topicgate {
namespace {

// One coarse sweep serves every deadline, so that forwarding never touches a timer.
constexpr conf::Milliseconds tick{100};

}  // namespace

Worker::Worker(const Services& services, const Runtime& runtime)
    : buffers_(
          runtime.settings->limits.pipes,
          {counters_.buffered_bytes, counters_.hits(Limit::pipes), counters_.hits(Limit::buffers)}),
      upstream_(runtime.settings->upstream),
      tls_(runtime.tls),
      sessions_{runtime.settings,   handled_apis(),
                services.directory, services.handlers,
                services.collected, counters_,
                buffers_.blocks,    std::bind_front(&Advertiser::advertise, &services.advertiser)},
      dialing_{loop_,
               mailbox_,
               services.resolver,
               services.directory,
               services.discovery,
               services.own_ports,
               counters_,
               upstream_},
      host_{.buffers = buffers_,
            .sessions = sessions_,
            .dialing = dialing_,
            .tls = tls_,
            .log = services.log,
            .on_wants_turn =
                [this](Connection& connection) {
                  wanting_turn_.push_back(&connection);
                  each_turn_.start();
                },
            .on_closed =
                [this](Connection& connection) {
                  closed_.push_back(&connection);
                  each_turn_.start();
                }},
      thread_([this] {
        pthread_setname_np(pthread_self(), "worker");
        loop_.run();
      }) {}

Worker::~Worker() {
  mailbox_.post([this] {
    for (const auto& [connection, owner] : connections_) connection->close(CloseReason::drained);
    loop_.stop();
  });
  thread_.join();
}

void Worker::adopt(Accepted accepted) {
  ++connection_count_;
  mailbox_.post([this, shared = std::make_shared<Accepted>(std::move(accepted))] {
    start_connection(*shared);
  });
}

void Worker::use(const Runtime& runtime) {
  mailbox_.post([this, runtime] {
    sessions_.settings = runtime.settings;
    tls_ = runtime.tls;
  });
}

void Worker::drain(conf::Milliseconds spread_over) {
  mailbox_.post([this, spread_over] {
    constexpr std::size_t fewest_per_tick = 2;
    const std::size_t ticks = std::max<std::size_t>(1, spread_over / tick);
    drained_per_tick_ = std::max(fewest_per_tick, (connections_.size() + ticks - 1) / ticks);
  });
}

void Worker::start_connection(Accepted& accepted) {
  if (connections_.empty()) ticks_.every(tick);
  auto owner = std::make_unique<Connection>(host_, accepted);
  Connection* connection = owner.get();
  connections_.emplace(connection, std::move(owner));
  counters_.accepted.add();
  counters_.active.set(connections_.size());
  connection->start(std::move(accepted.socket));
}

void Worker::on_turn() {
  each_turn_.stop();
  // A connection that closes during its turn may have asked for another, so it waits a turn more.
  const std::vector<Connection*> closed = std::exchange(closed_, {});
  for (Connection* connection : std::exchange(wanting_turn_, {})) connection->take_turn();
  for (Connection* connection : closed) connections_.erase(connection);
  connection_count_ -= closed.size();
  counters_.active.set(connections_.size());
  if (connections_.empty()) ticks_.stop();
}

void Worker::on_tick() {
  std::size_t to_drain = drained_per_tick_;
  for (const auto& [connection, owner] : connections_) {
    connection->on_tick(tick);
    if (to_drain > 0 && connection->drain()) --to_drain;
  }
}

}  // namespace topicgate
