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

TEST_CASE("of SCRAM's extensions, only a last tokenauth that is true hides the user") {
  const auto principal_with = [](const std::string& extensions) {
    Login login;
    login.accept_handshake("SCRAM-SHA-256", false);
    login.accept_token("n,,n=alice,r=nonce" + extensions, "x");
    login.accept_token("c=biws,r=nonce,p=proof", "");
    return login.principal().value_or("unknown");
  };
  for (const char* extensions : {",tokenauth=false", ",tokenauth=yes", ",n=bob",
                                 ",a=tokenauth=true", ",tokenauth=true,tokenauth=no"}) {
    CHECK(principal_with(extensions) == "User:alice");
  }
  CHECK(principal_with(",tokenauth=false,tokenauth=TRUE,a=b") == "unknown");
}

TEST_CASE("a JWT names the principal only if it is the token that the broker accepted") {
  const auto principal_of = [](const std::string& fields, std::string_view challenge = "") {
    Login login;
    login.accept_handshake("OAUTHBEARER", false);
    login.accept_token("n,,\1" + fields + "\1\1", challenge, "sub");
    return login.principal().value_or("unknown");
  };
  const std::string alice = "auth=bearer  e30.eyJzdWIiOiJhbGljZSJ9.c2ln";  // {"sub":"alice"}
  const std::string bob = "auth=Bearer e30.eyJzdWIiOiJib2IifQ.";           // {"sub":"bob"}
  CHECK(principal_of(alice) == "User:alice");
  CHECK(principal_of(alice, R"({"status":"invalid_token"})") == "unknown");
  CHECK(principal_of(alice + "\1" + bob) == "User:bob");
  CHECK(principal_of(bob + "\1x" + alice) == "User:bob");
  for (const char* fields :
       {"", "auth=", "auth=Bearer opaque", "auth=Bearer ..", "auth=Bearer a.e30.c",
        "auth=Bearer a.eyJzdWIiOjF9.c", "auth=Bearer a.!!!!.c"}) {
    CHECK(principal_of(fields) == "unknown");
  }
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
