// One client socket, one broker socket and the session between them, on one worker for life.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "proxy/cluster/dialer.h"
#include "proxy/net/pump.h"
#include "proxy/server/closing.h"
#include "proxy/server/loop_alarm.h"
#include "proxy/session/session.h"

namespace topicgate {

class Connection;

struct Accepted {
  Fd socket;
  SocketAddress peer;
  std::optional<std::int32_t> node_id;  // of the port that was dialled; empty for bootstrap
};

// What a worker gives its connections.
struct ConnectionHost {
  WorkerBuffers& buffers;
  SessionContext& sessions;
  const DialContext& dialing;
  const TlsContexts& tls;
  Log& log;
  // Each asks for something on a later turn of the loop: take_turn(), or to be destroyed.
  std::function<void(Connection&)> on_wants_turn;
  std::function<void(Connection&)> on_closed;
};

class Connection {
 public:
  Connection(const ConnectionHost& host, const Accepted& accepted);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  void start(Fd client_socket);
  void take_turn();
  void on_tick(conf::Milliseconds elapsed);
  // Closes at the first frame boundary at which no reply is pending. False if already asked.
  bool drain();
  void close(CloseReason reason);

 private:
  enum class Phase : std::uint8_t {
    proxy_header,
    client_handshake,
    dialing,
    broker_handshake,
    relaying,
    closed,
  };

  // Runs one event, and then brings everything in line with what it changed.
  template <class Event>
  void handle(const Event& event) noexcept {
    if (phase_ == Phase::closed) return;
    try {
      event();
      if (phase_ != Phase::closed) settle();
    } catch (const std::exception& error) {
      abort(CloseReason::internal_error, error.what());
    }
  }

  friend LoopAlarm<Connection>;
  [[nodiscard]] Loop& loop() const { return host_.dialing.loop; }
  [[nodiscard]] Mailbox& mailbox() const { return host_.dialing.mailbox; }
  void on_timeout();
  void on_wake();

  // In connection_setup.cpp.
  void read_proxy_header();
  void greet_client();
  void advance_setup();
  void dial();
  void on_dialed(Dialed dialed);
  void notice_tls_failures();

  void on_client_ready(int events);
  void on_broker_ready(int events);
  void settle();
  void advance_closing();
  [[nodiscard]] bool broker_needs_time() const;
  void check_request_deadlines(conf::Milliseconds elapsed);
  void check_close_deadline(conf::Milliseconds elapsed);
  void abort(CloseReason reason, const std::string& text);
  [[nodiscard]] const conf::Settings& settings() const { return *host_.sessions.settings; }

  const ConnectionHost& host_;
  Stream client_;
  Stream broker_;
  LoopAlarm<Connection> alarm_{*this};
  Session session_;
  Pump requests_{client_, session_.requests(), broker_};
  Pump replies_{broker_, session_.replies(), client_};

  // What only the phases before relaying need.
  struct Setup {
    Destination destination;
    codec::Bytes proxy_header;
    std::shared_ptr<Dialer> dialer;
  };
  std::unique_ptr<Setup> setup_ = std::make_unique<Setup>();

  std::uint64_t requests_at_last_tick_ = 0;
  conf::Milliseconds waited_for_request_{};
  conf::Milliseconds waited_for_close_{};
  Phase phase_ = Phase::proxy_header;
  std::optional<CloseReason> ending_;  // why the first half was closed
  ClosingState closing_ = ClosingState::open;
  bool turn_requested_ = false;
};

}  // namespace topicgate
