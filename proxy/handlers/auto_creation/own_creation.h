// topicgate's own CreateTopics, for topics that the broker would otherwise create by itself.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "proxy/handlers/shared/review.h"

namespace topicgate {

struct CreationReport {
  std::int32_t throttle_time_ms = 0;
  // Set if the broker did not answer in time. It reads nothing more from this connection until it
  // does, so answer the client and then throw this.
  std::optional<Failure> stall;
};

// Creates, as the caller and as decided, the topics whose verdicts are marked as sent, and notes
// the broker's answers in them. While creations are suspended, the marks are taken off instead.
Task<CreationReport> create_for_caller(Exchange& exchange, std::span<Verdict> verdicts);

// Whether the same creation may well succeed a little later.
[[nodiscard]] bool is_retriable(std::int16_t error_code);

}  // namespace topicgate
