#include "proxy/session/login.h"

#include <doctest/doctest.h>

namespace topicgate {
namespace {

using namespace std::string_view_literals;

TEST_CASE("PLAIN names its user with one token") {
  Login login;
  login.accept_handshake("PLAIN", true);
  CHECK(login.expects_bare_token());
  CHECK(login.accept_token("alice\0alice\0secret"sv, "") == Login::Round::last);
  CHECK(login.principal() == "User:alice");
  CHECK_FALSE(login.expects_bare_token());
}

TEST_CASE("a SCRAM name counts only once its proof is accepted") {
  Login login;
  login.accept_handshake("SCRAM-SHA-512", false);
  CHECK(login.accept_token("n,a=x=2Cn=3Dy,n=a=2Cb=3Dc,r=nonce", "x") == Login::Round::not_last);
  CHECK_FALSE(login.principal());
  CHECK(login.accept_token("c=biws,r=nonce,p=proof", "") == Login::Round::last);
  CHECK(login.principal() == "User:a,b=c");
}

TEST_CASE("a delegation token's owner is unknown") {
  Login login;
  login.accept_handshake("SCRAM-SHA-256", false);
  login.accept_token("n,,n=token-id,r=nonce,tokenauth=true", "x");
  CHECK(login.accept_token("c=biws,r=nonce,p=proof", "") == Login::Round::last);
  CHECK_FALSE(login.principal());
}

TEST_CASE("a token outside a login that we follow names nobody") {
  Login login;
  login.accept_certificate("CN=app");
  CHECK(login.accept_token("\0admin\0x"sv, "x") == Login::Round::not_last);
  login.accept_handshake("OAUTHBEARER", false);
  CHECK(login.accept_token("\0admin\0x"sv, "x") == Login::Round::not_last);
  CHECK(login.principal() == "User:CN=app");
}

}  // namespace
}  // namespace topicgate
