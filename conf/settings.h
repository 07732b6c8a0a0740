// The validated, immutable result of reading the settings. Names and defaults are in the table.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "conf/address.h"
#include "conf/entry.h"
#include "interceptors/policy.h"

namespace topicgate::conf {

using Milliseconds = std::chrono::milliseconds;

enum class Routing : std::uint8_t { port, sni };
enum class ClientAuth : std::uint8_t { none, requested, required };
enum class AutoCreate : std::uint8_t { passthrough, intercept, deny, follow };
enum class LogLevel : std::uint8_t { debug, info, warn, error };

// Paths of PEM files; empty when not set.
struct PemFiles {
  std::string certificate;
  std::string key;
  std::string ca;
};

struct ListenerSettings {
  Address address;
  Address advertised;                    // for bootstrap, and for every broker under SNI routing
  std::string broker_host_pattern;       // holds "{id}"; empty: the advertised host
  std::vector<std::int32_t> broker_ids;  // in the order written
  std::uint16_t broker_port_base{};
  std::uint16_t advertised_broker_port_base{};
  Routing routing{};
  bool proxy_protocol{};
  PemFiles pem;
  ClientAuth client_auth{};

  [[nodiscard]] bool tls() const { return !pem.certificate.empty(); }
};

struct UpstreamSettings {
  std::vector<Address> bootstrap_servers;
  bool tls{};
  bool sasl{};  // the operator says that the cluster wants a login
  PemFiles pem;
  bool shared_identity{};
  bool own_lookups{};  // topicgate reads the profile itself, and not only as the caller
  Milliseconds connect_timeout{};
  Milliseconds probe_interval{};

  // True if clients beyond loopback would get the certificate's ACLs without the operator's word.
  [[nodiscard]] bool exposes_identity(const Address& listener) const {
    return !pem.certificate.empty() && !listener.is_loopback() && !shared_identity;
  }
};

// topicgate's own login, for the commands and for its own look-ups.
struct LoginSettings {
  std::string mechanism;  // upper case; empty: no login
  std::string username;
  std::string password_file;
};

struct ProfileFile {
  std::string path;                                  // empty: none
  std::optional<std::chrono::sys_seconds> saved_at;  // empty unless the file was read
};

// The clients' availability zone, which brokers read from ",MARKER=NAME" in a client id.
struct ClientZone {
  std::string name;  // empty: client ids are left alone
  std::string marker;
};

struct Limits {
  std::size_t connections{};
  std::optional<std::size_t> connections_per_ip;
  std::size_t request_bytes{};
  std::size_t collected_frame_bytes{};
  std::size_t collected_total_bytes{};
  std::size_t requests_in_flight{};
  std::size_t pipes{};  // 0 turns splice off
  Milliseconds setup_timeout{};
  Milliseconds frame_timeout{};
  Milliseconds close_timeout{};
  Milliseconds stall_timeout{};
};

struct DrainSettings {
  Milliseconds delay{};
  Milliseconds grace{};
  Milliseconds timeout{};
};

struct LogSettings {
  LogLevel level{};
  bool json{};
  std::size_t lines_per_second{};
  std::size_t audit_queue_bytes{};
};

struct Settings {
  ListenerSettings listener;
  UpstreamSettings upstream;
  LoginSettings login;
  ProfileFile profile_file;
  ClientZone zone;
  Limits limits;
  DrainSettings drain;
  LogSettings log;
  std::optional<Address> admin;
  std::size_t network_threads{};   // 0: from the CPU quota
  Milliseconds reload_interval{};  // 0: on SIGHUP only
  bool hide_unknown_apis{};

  std::shared_ptr<const policy::Policy> policy;
  AutoCreate auto_create{};
  bool audit_only{};
  bool audit_all{};  // audit.scope=all

  std::vector<std::string> warnings;          // to show at start and after a reload
  std::map<std::string, std::string> values;  // as text, to tell what a reload changed
  std::vector<Entry> entries;                 // as written
};

}  // namespace topicgate::conf
