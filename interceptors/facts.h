// What the policy may need to know about the cluster. It names a fact; its caller fetches it.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topicgate::policy {

struct Need {
  enum class Kind : std::uint8_t {
    topic_configs,    // of the topic `name`
    cluster_configs,  // of any one broker; `name` is empty
    topic_replicas,   // of the topic `name`: how many replicas each of its partitions has
  };
  Kind kind = Kind::topic_configs;
  std::string name;

  auto operator<=>(const Need&) const = default;
};

struct LiveValue {
  std::optional<std::string> value;
  bool is_override = false;  // set on the topic itself, not inherited
  bool is_default = false;   // set nowhere: Kafka's own default
};

// The answer to a look-up. A missing topic is error 3.
struct Fact {
  std::int16_t error_code = 0;
  std::string error_message;
  std::map<std::string, LiveValue, std::less<>> configs;
  std::map<std::int32_t, std::int32_t> replica_counts;  // by partition, for `topic_replicas`

  [[nodiscard]] std::optional<std::string_view> value(std::string_view key) const {
    const auto found = configs.find(key);
    if (found == configs.end()) return std::nullopt;
    return found->second.value;
  }
};

using Facts = std::map<Need, Fact>;

}  // namespace topicgate::policy
