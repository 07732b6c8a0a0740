#include "proxy/session/login.h"

#include <utility>

namespace topicgate {
namespace {

// RFC 4616: authorisation id, NUL, user, NUL, password.
std::optional<std::string> plain_principal(std::string_view token) {
  const std::size_t first = token.find('\0');
  const std::size_t second = token.find('\0', first + 1);
  if (second == std::string_view::npos) return std::nullopt;
  return "User:" + std::string(token.substr(first + 1, second - first - 1));
}

// RFC 5802: "n,,n=user,r=nonce", with "=2C" for a comma and "=3D" for an equals sign.
std::optional<std::string> scram_principal(std::string_view token) {
  const std::size_t field = token.find(",n=");
  // A delegation token logs in under its own id, and acts as an owner that we cannot see.
  if (field == std::string_view::npos || token.find(",tokenauth=") != std::string_view::npos) {
    return std::nullopt;
  }
  std::string principal = "User:";
  for (token.remove_prefix(field + 3); !token.empty() && token.front() != ',';) {
    principal += token.starts_with("=2C") ? ',' : token.front();
    token.remove_prefix(token.starts_with("=2C") || token.starts_with("=3D") ? 3 : 1);
  }
  return principal;
}

}  // namespace

Login::Token Login::first_token_of(std::string_view mechanism) {
  if (mechanism == "PLAIN") return Token::plain;
  if (mechanism == "SCRAM-SHA-256" || mechanism == "SCRAM-SHA-512") return Token::scram_first;
  if (mechanism == "OAUTHBEARER") return Token::bearer;
  return mechanism == "AWS_MSK_IAM" ? Token::signature : Token::opaque;
}

bool Login::can_follow(std::string_view mechanism) {
  const Token first = first_token_of(mechanism);
  return first == Token::plain || first == Token::scram_first;
}

void Login::accept_handshake(std::string_view mechanism, bool bare_tokens) {
  expected_ = first_token_of(mechanism);
  bare_tokens_ = bare_tokens;
  mechanism_ = mechanism;
  rounds_ = 0;
}

Login::Round Login::accept_token(std::string_view token, std::string_view challenge) {
  ++rounds_;
  switch (std::exchange(expected_, Token::none)) {
    case Token::none:
      break;
    case Token::plain:
      principal_ = plain_principal(token);
      return Round::last;
    case Token::scram_first:
      claimed_ = scram_principal(token);
      expected_ = Token::scram_final;
      break;
    case Token::scram_final:
      principal_ = std::exchange(claimed_, std::nullopt);
      return Round::last;
    case Token::bearer:
      // RFC 7628: a challenge is a refusal, which the client still has to acknowledge.
      return challenge.empty() ? Round::last : Round::not_last;
    case Token::signature:
      return Round::last;
    case Token::opaque:
      expected_ = Token::opaque;
      return Round::unknown;
  }
  return Round::not_last;
}

}  // namespace topicgate
