// Which config values may be written to the audit trail.
#pragma once

#include <string_view>

namespace topicgate {

constexpr std::string_view hidden_text = "[hidden]";

// Only keys of Kafka's harmless families are. A plug-in's key may hold a secret under any name, so
// an unknown key is not, just as a broker hides it in DescribeConfigs.
[[nodiscard]] bool is_public_config(std::string_view key);

}  // namespace topicgate
