// ClusterClient's SASL login.
#include <thread>

#include "proxy/client/cluster_client.h"

namespace topicgate {

void ClusterClient::log_in(const conf::LoginSettings& login, GetCredential get_credential) {
  login_ = &login;
  get_credential_ = std::move(get_credential);
  authenticate();
}

void ClusterClient::authenticate() try {
  std::this_thread::sleep_until(session_.renewable_from);
  SaslClient sasl(*login_, get_credential_(), address_.host);
  auto request = sasl.take(call_now(codec::Api::sasl_handshake, sasl.handshake()));
  while (request) request = sasl.take(call_now(codec::Api::sasl_authenticate, *request));
  session_ = sasl.session();
} catch (const LoginError& error) {
  stream_.fail(ClientError::Kind::login, error.what());
}

}  // namespace topicgate
