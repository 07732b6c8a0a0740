// What Kafka checks only when it comes to write a dead letter. If a check fails, the record is
// lost, with no sign but a line in the broker's log.
#pragma once

#include <string>
#include <string_view>

#include "interceptors/facts.h"

namespace topicgate::policy {

inline constexpr std::string_view default_dlq_prefix = "dlq.";

// Each of these gives the rule that is broken, as a clause; empty if there is none.
[[nodiscard]] std::string missing_prefix_fault(std::string_view name, std::string_view prefix);
// `topic` is a description, or error 3.
[[nodiscard]] std::string dlq_topic_fault(const Fact& topic, bool auto_create);

}  // namespace topicgate::policy
