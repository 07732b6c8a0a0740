// Follows a client's SASL exchange, to learn who it is and when the exchange ends.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace topicgate {

class Login {
 public:
  enum class Round : std::uint8_t { not_last, last, unknown };

  // Whether the mechanism's number of tokens is known. Only then can bare tokens, which nothing
  // marks as such, be told from the requests that follow them.
  [[nodiscard]] static bool can_follow(std::string_view mechanism);

  // Call each of these only after the broker or TLS has accepted what it reports.
  void accept_certificate(const std::string& subject) { principal_ = "User:" + subject; }
  void accept_handshake(std::string_view mechanism, bool bare_tokens);
  // `challenge` is what the broker answered.
  Round accept_token(std::string_view token, std::string_view challenge);

  [[nodiscard]] const std::string& mechanism() const { return mechanism_; }
  [[nodiscard]] std::size_t rounds() const { return rounds_; }
  [[nodiscard]] bool expects_bare_token() const { return bare_tokens_ && expected_ != Token::none; }
  [[nodiscard]] const std::optional<std::string>& principal() const { return principal_; }

 private:
  enum class Token : std::uint8_t {
    none,
    plain,
    scram_first,
    scram_final,
    bearer,
    signature,
    opaque
  };

  [[nodiscard]] static Token first_token_of(std::string_view mechanism);

  Token expected_ = Token::none;
  bool bare_tokens_ = false;
  std::uint32_t rounds_ = 0;
  std::string mechanism_;
  std::optional<std::string> claimed_;
  std::optional<std::string> principal_;
};

}  // namespace topicgate
