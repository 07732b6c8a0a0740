#include "proxy/cluster/directory.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace topicgate {
namespace {

constexpr std::string_view id_placeholder = "{id}";

std::string host_from_pattern(std::string pattern, std::string_view node_id) {
  return pattern.replace(pattern.find(id_placeholder), id_placeholder.size(), node_id);
}

}  // namespace

Directory::Directory(const conf::Settings& settings, Log& log, OpenPort open_port)
    : listener_(settings.listener),
      bootstrap_servers_(settings.upstream.bootstrap_servers),
      log_(log),
      open_port_(std::move(open_port)),
      preferred_(bootstrap_servers_.at(0)) {
  std::uint16_t port = listener_.advertised_broker_port_base;
  for (const std::int32_t node_id : listener_.broker_ids) ports_[node_id] = port++;
}

void Directory::readdress(codec::Endpoint& endpoint) {
  const std::scoped_lock lock(mutex_);
  brokers_[endpoint.node_id] = {endpoint.host, static_cast<std::uint16_t>(endpoint.port)};
  endpoint.host =
      listener_.broker_host_pattern.empty()
          ? listener_.advertised.host
          : host_from_pattern(listener_.broker_host_pattern, std::to_string(endpoint.node_id));
  endpoint.port = advertised_port(endpoint.node_id);
}

std::uint16_t Directory::advertised_port(std::int32_t node_id) {
  if (listener_.routing == conf::Routing::sni) return listener_.advertised.port;
  if (const auto known = ports_.find(node_id); known != ports_.end()) return known->second;

  const std::optional<std::uint16_t> opened = open_port_(node_id);
  const auto refusing = static_cast<std::uint16_t>(listener_.advertised_broker_port_base +
                                                   listener_.broker_ids.size());
  log_.warn(fmt::format(
      "broker {} is not in broker.ids, so {}; append it to broker.ids", node_id,
      opened ? fmt::format("it has port {} only until a restart", *opened)
             : fmt::format("it is advertised on port {}, which refuses clients", refusing)));
  return ports_[node_id] = opened.value_or(refusing);
}

void Directory::learn(const std::map<std::int32_t, conf::Address>& brokers) {
  std::set<conf::Address> taken;
  for (const auto& [node_id, address] : brokers) taken.insert(address);
  const std::scoped_lock lock(mutex_);
  // An absent broker may return, so it is forgotten only when another has its address.
  std::erase_if(brokers_, [&](const auto& known) { return taken.contains(known.second); });
  for (const auto& [node_id, address] : brokers) brokers_[node_id] = address;
}

std::optional<conf::Address> Directory::find(std::int32_t node_id) const {
  const std::scoped_lock lock(mutex_);
  const auto known = brokers_.find(node_id);
  return known == brokers_.end() ? std::nullopt : std::optional(known->second);
}

std::optional<std::int32_t> Directory::node_at(const conf::Address& address) const {
  const std::scoped_lock lock(mutex_);
  std::optional<std::int32_t> found;
  for (const auto& [node_id, known] : brokers_) {
    if (known != address) continue;
    if (found) return std::nullopt;  // one has taken the other's place
    found = node_id;
  }
  return found;
}

std::size_t Directory::known_brokers() const {
  const std::scoped_lock lock(mutex_);
  return brokers_.size();
}

std::vector<conf::Address> Directory::entry_points() const {
  std::vector<conf::Address> addresses;
  std::set<conf::Address> seen;
  const auto add = [&](const conf::Address& address) {
    if (seen.insert(address).second) addresses.push_back(address);
  };
  const std::scoped_lock lock(mutex_);
  add(preferred_);
  std::ranges::for_each(bootstrap_servers_, add);
  for (const auto& [node_id, address] : brokers_) add(address);
  return addresses;
}

void Directory::prefer(const conf::Address& address) {
  const std::scoped_lock lock(mutex_);
  preferred_ = address;
}

std::optional<std::int32_t> Directory::node_named(std::string_view host) const {
  const std::string& pattern = listener_.broker_host_pattern;
  const std::size_t fixed_size = pattern.size() - id_placeholder.size();
  if (host.size() <= fixed_size) return std::nullopt;
  const std::string_view digits =
      host.substr(pattern.find(id_placeholder), host.size() - fixed_size);
  std::int32_t node_id = -1;
  std::from_chars(digits.data(), digits.data() + digits.size(), node_id);
  const std::string expected = host_from_pattern(pattern, std::to_string(node_id));
  const bool same = node_id >= 0 && ::strcasecmp(expected.c_str(), std::string(host).c_str()) == 0;
  return same ? std::optional(node_id) : std::nullopt;
}

}  // namespace topicgate
