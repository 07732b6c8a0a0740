// Where each broker really is, and what clients are told instead. Shared by all threads.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "codec/addresses.h"
#include "conf/settings.h"
#include "proxy/observe/log.h"

namespace topicgate {

class Directory {
 public:
  // Opens a further port for a broker that is not in broker.ids, if that can be done.
  using OpenPort = std::function<std::optional<std::uint16_t>(std::int32_t node_id)>;

  Directory(const conf::Settings& settings, Log& log, OpenPort open_port);

  // Remembers the broker's address and puts ours in its place.
  void readdress(codec::Endpoint& endpoint);
  // Takes in a complete list of the live brokers.
  void learn(const std::map<std::int32_t, conf::Address>& brokers);
  [[nodiscard]] std::optional<conf::Address> find(std::int32_t node_id) const;
  [[nodiscard]] std::optional<std::int32_t> node_at(const conf::Address& address) const;
  [[nodiscard]] std::size_t known_brokers() const;

  // Where to reach any broker: the one that answered last, the bootstrap servers, then the rest.
  [[nodiscard]] std::vector<conf::Address> entry_points() const;
  void prefer(const conf::Address& address);

  // The broker whose advertised host this is.
  [[nodiscard]] std::optional<std::int32_t> node_named(std::string_view host) const;

 private:
  [[nodiscard]] std::uint16_t advertised_port(std::int32_t node_id);

  const conf::ListenerSettings listener_;
  const std::vector<conf::Address> bootstrap_servers_;
  Log& log_;
  const OpenPort open_port_;

  mutable std::mutex mutex_;
  std::map<std::int32_t, conf::Address> brokers_;
  std::map<std::int32_t, std::uint16_t> ports_;
  conf::Address preferred_;
};

}  // namespace topicgate
