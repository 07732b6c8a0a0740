// What an audit record says about one item of a request.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "codec/api.h"
#include "interceptors/decision.h"

namespace topicgate {

// What the items of one request share.
struct AuditedRequest {
  std::string client_address;
  policy::Caller caller;
  codec::Api api{};
  std::int16_t version = 0;
  bool audit_only = false;
  bool validate_only = false;
};

struct BrokerAnswer {
  std::optional<std::int16_t> error_code = 0;  // empty: the reply does not say
  std::optional<std::string> message;
};

// What was decided about an item, and what became of it.
struct Verdict {
  policy::ResourceKind kind = policy::ResourceKind::topic;
  std::string name;
  policy::Decision decision;
  bool sent = false;
  bool delivery_unknown = false;  // it was recorded as it was sent, and its reply is not read
  std::optional<BrokerAnswer> answer;

  [[nodiscard]] bool refused() const { return decision.outcome == policy::Outcome::refused; }
  [[nodiscard]] bool rewritten() const { return decision.outcome == policy::Outcome::rewritten; }
  [[nodiscard]] bool noteworthy() const {
    return refused() || rewritten() || !decision.warnings.empty();
  }
};

// One line of JSON, without the line break.
[[nodiscard]] std::string audit_line(const AuditedRequest& request, const Verdict& verdict);

}  // namespace topicgate
