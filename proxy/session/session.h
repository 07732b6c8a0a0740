// The Kafka side of one connection, free of I/O: feed its two flows, then call advance().
#pragma once

#include <string>

#include "proxy/session/reply_framer.h"
#include "proxy/session/request_framer.h"

namespace topicgate {

class Session {
 public:
  Session(SessionContext& context, Alarm& alarm, Sink& client, Sink& broker,
          std::string client_address);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  [[nodiscard]] Flow& requests() { return state_.requests; }
  [[nodiscard]] Flow& replies() { return state_.replies; }

  // Requests are held until this is called.
  void begin(Destination destination) { state_.destination = std::move(destination); }
  [[nodiscard]] const Destination& destination() const { return *state_.destination; }
  // Takes up whatever was waiting for the last bytes fed.
  void advance();
  // A handler has paused in a long computation. Give it a turn after the other connections.
  [[nodiscard]] bool wants_turn() const;
  void take_turn();

  // For the alarm.
  void on_timeout();
  void on_wake();

  void begin_drain() { request_framer_.begin_drain(); }
  [[nodiscard]] bool draining() const { return request_framer_.draining(); }
  void fail(CloseReason reason, const std::string& text) { state_.fail(reason, text); }
  [[nodiscard]] const std::optional<Failure>& failure() const { return state_.failure; }

  // Without more input, nothing more would go to the broker.
  [[nodiscard]] bool requests_settled() const;
  // Nothing more is owed to the client, or can be given to it.
  [[nodiscard]] bool replies_settled() const;
  [[nodiscard]] std::uint64_t requests_begun() const { return request_framer_.requests_begun(); }

  [[nodiscard]] const std::string& client_address() const { return state_.client_address; }
  void set_client_address(std::string text) { state_.client_address = std::move(text); }
  [[nodiscard]] Login& login() { return state_.login; }

 private:
  // The framers and the state point at each other.
  RequestFramer request_framer_;
  ReplyFramer reply_framer_;
  SessionState state_;
};

}  // namespace topicgate
