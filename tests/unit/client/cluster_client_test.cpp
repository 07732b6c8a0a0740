// What a real broker cannot be made to do. tests/integration/cli has the real ones.
#include "proxy/client/cluster_client.h"

#include <openssl/ssl.h>

#include "codec/messages/metadata.h"
#include "codec/messages/sasl_authenticate.h"
#include "codec/messages/sasl_handshake.h"
#include "tests/unit/client/scripted_peer.h"

namespace topicgate {
namespace {

using codec::Api;
using Kind = ClientError::Kind;
constexpr conf::Milliseconds patience{20'000};

template <class Body>
codec::Bytes reply_to(codec::ByteView request, const Body& body) {
  const auto header = codec::decode_request_header(request).value();
  return codec::encode_response({header.correlation_id}, body, header.api, header.version);
}

ScriptedPeer::Step answer(const auto& body, std::int16_t expected_version) {
  return [=](codec::ByteView request) {
    const auto header = codec::decode_request_header(request).value();
    CHECK(header.version == expected_version);
    CHECK(header.client_id == "topicgate");
    return reply_to(request, body);
  };
}

ScriptedPeer::Step say(const codec::Bytes& bytes) {
  return [bytes](codec::ByteView) { return bytes; };
}

ScriptedPeer::Step versions(std::int16_t asked_in = 5) {
  return answer(
      codec::ApiVersionsResponse{
          .api_keys = {{3, 0, 9}, {17, 0, 1}, {19, 2, 99}, {32, 50, 60}, {36, 0, 2}}},
      asked_in);
}

void check_failure(const ScriptedPeer& peer, Kind kind, const std::string& cause, auto action) {
  try {
    action();
    FAIL_CHECK("no error for: ", cause);
  } catch (const ClientError& error) {
    const std::string text = error.what();
    INFO(text);
    CHECK(error.kind == kind);
    CHECK(text.starts_with(peer.address().text() + ": "));
    CHECK(text.find(cause) != std::string::npos);
  }
}

void check_greeting_fails(const codec::Bytes& greeting, SSL_CTX* tls, Kind kind,
                          const std::string& cause) {
  const ScriptedPeer peer({say(greeting)}, kind == Kind::closed ? 2 : 0);
  check_failure(peer, kind, cause, [&] { return ClusterClient(peer.address(), tls, patience); });
}

void check_call_fails(const std::vector<ScriptedPeer::Step>& steps, conf::Milliseconds timeout,
                      Kind kind, const std::string& cause) {
  const ScriptedPeer peer(steps);
  ClusterClient client(peer.address(), nullptr, patience);
  client.set_timeout(timeout);
  check_failure(peer, kind, cause, [&] { client.call(Api::metadata, codec::MetadataRequest{}); });
}

TEST_CASE("the client steps down to an older broker, and uses the highest common version") {
  const ScriptedPeer peer({answer(codec::ApiVersionsResponse{35, {{18, 0, 2}}}, 5), versions(2),
                           answer(codec::MetadataResponse{.cluster_id = "c"}, 9)});
  ClusterClient client(peer.address(), nullptr, patience);
  CHECK(client.call(Api::metadata, codec::MetadataRequest{}).cluster_id == "c");
  CHECK(client.version_of(Api::create_topics) == 7);
  CHECK_FALSE(client.supports(Api::describe_configs));
  CHECK_FALSE(client.supports(Api::list_groups));
}

TEST_CASE("the client tries lower versions with a broker that hangs up on ApiVersions") {
  for (const auto& [dropped, version] : {std::pair<int, std::int16_t>{1, 3}, {2, 0}}) {
    const ScriptedPeer peer({versions(version)}, dropped);
    const ClusterClient client(peer.address(), nullptr, patience);
    CHECK(client.version_of(Api::metadata) == 9);
    CHECK_FALSE(client.features());
  }
}

TEST_CASE("a port that refuses is unreachable") {
  const ScriptedPeer peer({});
  peer.stop_listening();
  check_failure(peer, Kind::unreachable, "Connection refused",
                [&] { return ClusterClient(peer.address(), nullptr, patience); });
}

TEST_CASE("a listener of the wrong kind is named as such") {
  const codec::Bytes http{'H', 'T', 'T', 'P', '/', '1', '.', '1', ' ', '4', '0', '0'};
  const std::string setting = "upstream.security.protocol";
  check_greeting_fails({0x15, 3, 3, 0, 2, 2, 80}, nullptr, Kind::tls, setting);
  check_greeting_fails({}, nullptr, Kind::closed, setting);
  check_greeting_fails(http, nullptr, Kind::protocol, "not a Kafka listener");

  const std::shared_ptr<SSL_CTX> tls(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  check_greeting_fails({}, tls.get(), Kind::tls, setting);
  check_greeting_fails(http, tls.get(), Kind::tls, setting);
}

TEST_CASE("a reply that is late, cut, huge or another request's fails the call") {
  check_call_fails({versions(), say({0, 0, 0, 9, 0}), say({})}, conf::Milliseconds(50),
                   Kind::timeout, "no answer within 50 ms");
  check_call_fails({versions(), say({0, 0, 0, 9, 0})}, patience, Kind::closed, "closed");
  check_call_fails({versions(), say({0x7f, 0, 0, 0})}, patience, Kind::protocol, "the limit is");
  check_call_fails(
      {versions(), say(codec::encode_response({99}, codec::MetadataResponse{}, Api::metadata, 9))},
      patience, Kind::protocol, "reply to Metadata");
}

TEST_CASE("a broker that cannot prove that it knows the password is not trusted") {
  const auto challenge = [](codec::ByteView request) {
    const auto first = codec::decode_request<codec::SaslAuthenticateRequest>(request).value().body;
    const std::string nonce = first.auth_bytes.substr(first.auth_bytes.find("r="));
    return reply_to(request,
                    codec::SaslAuthenticateResponse{.auth_bytes = nonce + "x,s=c2FsdA==,i=4096"});
  };
  const ScriptedPeer peer({versions(), answer(codec::SaslHandshakeResponse{}, 1), challenge,
                           answer(codec::SaslAuthenticateResponse{.auth_bytes = "v=AAAA"}, 2)});
  ClusterClient client(peer.address(), nullptr, patience);
  const conf::LoginSettings login{"SCRAM-SHA-512", "u"};
  const auto password = [] {
    return std::make_shared<Credential>(Credential::of_password("u", "p"));
  };
  check_failure(peer, Kind::login, "signature is wrong", [&] { client.log_in(login, password); });
}

}  // namespace
}  // namespace topicgate
