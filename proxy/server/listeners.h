// Every port of the process: bootstrap, one for each broker unless SNI routes, and the admin port.
#pragma once

#include <functional>
#include <list>
#include <optional>

#include "proxy/admin/header_skipper.h"
#include "proxy/net/acceptor.h"
#include "proxy/net/mailbox.h"
#include "proxy/server/connection.h"

namespace topicgate {

class Listeners {
 public:
  struct Callbacks {
    std::function<void(Accepted)> on_client;
    std::function<void(Fd socket, const SocketAddress& peer)> on_admin;
    std::function<void(int error)> on_starved;
  };

  // Throws an error that names the port and its setting.
  Listeners(Loop& loop, const conf::Settings& settings, Callbacks callbacks);

  // For any thread. Only a loopback listener opens one: elsewhere replicas would disagree on it.
  [[nodiscard]] std::optional<std::uint16_t> open_spare_port(std::int32_t node_id);
  // Takes the clients that are already waiting, and then refuses more. The admin port stays.
  void close_to_clients();

 private:
  void open_client_ports(const conf::ListenerSettings& settings);
  void add(Fd socket, std::optional<std::int32_t> node_id);

  Loop& loop_;
  const Callbacks callbacks_;
  std::optional<SocketAddress> spare_address_;
  Fd refusing_;  // bound, so that no other program answers on the port of undeclared brokers
  std::list<Acceptor> client_ports_;
  HeaderSkipper admin_headers_{loop_, callbacks_.on_admin};
  std::optional<Acceptor> admin_port_;
  Mailbox mailbox_{loop_};
};

}  // namespace topicgate
