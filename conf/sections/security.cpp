// TLS and logins, on both sides.
#include <fmt/format.h>

#include "conf/sections/sections.h"

namespace topicgate::conf::rows {
namespace {

void store_protocol(Target& target, const Given& given) {
  const auto& protocol = std::get<std::string>(given.value);
  target.settings.upstream.tls = protocol.ends_with("SSL");
  target.settings.upstream.sasl = protocol.starts_with("SASL");
}

// clang-format off
constexpr auto upstream_security_rows = std::to_array<Setting>({
  {"upstream.security.protocol", one_of("PLAINTEXT,SSL,SASL_PLAINTEXT,SASL_SSL"), "PLAINTEXT",
   at_start,
   store_protocol,
   "Whether brokers are reached over TLS, with host names verified. Clients' SASL logins pass "
   "through under all four; `SASL_` tells the health probe not to ask for metadata."},
  {"upstream.ssl.ca.location", path, "(the system's trust store)", on_reload,
   into<&Settings::upstream, &UpstreamSettings::pem, &PemFiles::ca>,
   "The PEM certificates that brokers are verified against."},
  {"upstream.ssl.certificate.location", path, "", on_reload,
   into<&Settings::upstream, &UpstreamSettings::pem, &PemFiles::certificate>,
   "The PEM certificate chain shown to brokers."},
  {"upstream.ssl.key.location", path, "", on_reload,
   into<&Settings::upstream, &UpstreamSettings::pem, &PemFiles::key>,
   "The PEM private key of that certificate."},
  {"upstream.ssl.shared.identity", boolean, "false", on_reload,
   into<&Settings::upstream, &UpstreamSettings::shared_identity>,
   "Allow an upstream certificate with a listener beyond loopback. Every client then has that "
   "certificate's ACLs."},
  {"upstream.sasl.mechanism", one_of("PLAIN,SCRAM-SHA-256,SCRAM-SHA-512"), "", at_start,
   into<&Settings::login, &LoginSettings::mechanism>,
   "How topicgate itself logs in, for its commands and for `upstream.lookups=own`."},
  {"upstream.sasl.username", text, "", at_start,
   into<&Settings::login, &LoginSettings::username>,
   "The user of that login."},
  {"upstream.sasl.password.file", path, "", at_start,
   into<&Settings::login, &LoginSettings::password_file>,
   "A file that holds the password of that login. A final line break is dropped."},
});
// clang-format on

// clang-format off
constexpr auto listener_security_rows = std::to_array<Setting>({
  {"listener.ssl.certificate.location", path, "", on_reload,
   into<&Settings::listener, &ListenerSettings::pem, &PemFiles::certificate>,
   "The PEM certificate chain shown to clients. Setting it turns TLS on, which takes a restart."},
  {"listener.ssl.key.location", path, "", on_reload,
   into<&Settings::listener, &ListenerSettings::pem, &PemFiles::key>,
   "The PEM private key of that certificate."},
  {"listener.ssl.ca.location", path, "", on_reload,
   into<&Settings::listener, &ListenerSettings::pem, &PemFiles::ca>,
   "The PEM certificates that client certificates are verified against."},
  {"listener.ssl.client.auth", one_of("none,requested,required"), "none", at_start,
   into<&Settings::listener, &ListenerSettings::client_auth>,
   "Whether clients present a certificate. Its subject becomes the principal."},
});
// clang-format on

void check_key_pair(const PemFiles& pem, const std::string& side, const ParsedConfig& config) {
  const std::string certificate = side + ".ssl.certificate.location";
  const std::string key = side + ".ssl.key.location";
  if (!pem.certificate.empty() && pem.key.empty()) config.error(certificate, "needs " + key);
  if (pem.certificate.empty() && !pem.key.empty()) config.error(key, "needs " + certificate);
}

void check_login(const LoginSettings& login, const ParsedConfig& config) {
  const bool logs_in = !login.mechanism.empty();
  for (const std::string key : {"upstream.sasl.username", "upstream.sasl.password.file"}) {
    const bool is_set = !config.text(key).empty();
    if (is_set && !logs_in) config.error(key, "needs upstream.sasl.mechanism");
    if (!is_set && logs_in) config.error("upstream.sasl.mechanism", "needs " + key);
  }
}

}  // namespace

Rows upstream_security() { return upstream_security_rows; }
Rows listener_security() { return listener_security_rows; }

void check_upstream_security(Target& target, const ParsedConfig& config) {
  const UpstreamSettings& upstream = target.settings.upstream;
  const Address& listening_on = target.settings.listener.address;
  check_key_pair(upstream.pem, "upstream", config);
  for (const char* key : {"upstream.ssl.ca.location", "upstream.ssl.certificate.location"}) {
    if (!upstream.tls && !config.text(key).empty()) {
      config.error(key, fmt::format("has no effect while upstream.security.protocol is {}; set "
                                    "that to SSL or SASL_SSL",
                                    config.text("upstream.security.protocol")));
    }
  }
  if (upstream.exposes_identity(listening_on)) {
    config.error("upstream.ssl.certificate.location",
                 fmt::format("every client that reaches {} would have this certificate's ACLs; "
                             "listen on loopback, or set upstream.ssl.shared.identity=true",
                             listening_on.text()));
  }
  check_login(target.settings.login, config);
}

void check_listener_security(Target& target, const ParsedConfig& config) {
  const ListenerSettings& listener = target.settings.listener;
  check_key_pair(listener.pem, "listener", config);
  const std::string needs_tls = "needs listener.ssl.certificate.location, as TLS is off without it";
  const bool asks_clients = listener.client_auth != ClientAuth::none;
  const bool has_ca = !listener.pem.ca.empty();
  if (asks_clients && !has_ca) {
    config.error("listener.ssl.client.auth", "needs listener.ssl.ca.location to verify clients");
  }
  if (has_ca && !listener.tls()) config.error("listener.ssl.ca.location", needs_tls);
  if (has_ca && !asks_clients) {
    config.warn("listener.ssl.ca.location",
                "clients are not asked for a certificate while listener.ssl.client.auth is none");
  }
  if (listener.routing != Routing::sni) return;
  if (!listener.tls()) config.error("broker.routing", "sni " + needs_tls);
  if (listener.broker_host_pattern.empty()) {
    config.error("broker.routing", "sni needs advertised.broker.host.pattern");
  }
}

bool is_tied_to_start(std::string_view key, const Settings& running, const Settings& wanted) {
  if (key.starts_with("upstream.ssl.")) return running.upstream.tls != wanted.upstream.tls;
  if (!key.starts_with("listener.ssl.")) return false;
  const bool verifies_clients = running.listener.client_auth != ClientAuth::none;
  return running.listener.tls() != wanted.listener.tls() ||
         (key == "listener.ssl.ca.location" && verifies_clients && wanted.listener.pem.ca.empty());
}

}  // namespace topicgate::conf::rows
