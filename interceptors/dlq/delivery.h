// What Kafka checks only when it comes to write a dead letter. If a check fails, the record is
// lost, with no sign but a line in the broker's log.
//
// The functions give each rule that is broken as a clause. No clause names a group or a topic.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interceptors/kafka/topic_keys.h"
#include "interceptors/model/profile.h"

namespace topicgate::policy {

inline constexpr std::string_view default_dlq_prefix = "dlq.";
inline constexpr std::string_view dlq_feature = "share.version";
inline constexpr std::int16_t first_dlq_feature_level = 2;

// The keys that `config_faults` reads.
inline constexpr std::array<std::string_view, 6> delivery_keys{
    keys::dlq_topic_enable,   keys::cleanup_policy,     "max.message.bytes",
    "internal.segment.bytes", "message.timestamp.type", "message.timestamp.before.max.ms"};

using Faults = std::vector<std::string>;
using ReadConfig = std::function<std::optional<std::string>(std::string_view key)>;

// For a DLQ topic whose effective values `read` gives. A value that is not known is no fault.
[[nodiscard]] Faults config_faults(const ReadConfig& read, bool copies_records,
                                   const Profile& cluster);

// Everything: the cluster's feature level and prefix, the topic's existence and its config. `topic`
// is its description: error 3 if it is missing, and any other error leaves it out.
[[nodiscard]] Faults delivery_faults(const DlqUse& use, const Fact& topic, const Profile& cluster);

// Empty if there is none.
[[nodiscard]] std::string missing_prefix_fault(std::string_view name, std::string_view prefix);
[[nodiscard]] std::string feature_fault(const Profile& cluster);
[[nodiscard]] std::string first_new_fault(const Faults& before, const Faults& after);

}  // namespace topicgate::policy
