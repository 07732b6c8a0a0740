// Which config values may be written to the audit trail.
#pragma once

#include <string_view>

namespace topicgate {

constexpr std::string_view hidden_text = "[hidden]";

// True only for Kafka's own families of keys that hold no secret. A plug-in's key may hold a secret
// under any name, so an unknown key is hidden, as a broker hides it in DescribeConfigs.
[[nodiscard]] bool is_public_config(std::string_view key);

}  // namespace topicgate
