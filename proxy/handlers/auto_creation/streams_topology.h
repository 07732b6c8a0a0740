// The partition counts that a broker derives for a Streams topology's internal topics.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "codec/messages/streams_group_heartbeat.h"

namespace topicgate {

using StreamsTopology = codec::StreamsGroupHeartbeatRequest::Topology;
using PartitionCounts = std::map<std::string, std::int32_t>;

// Stands for a count that depends on the order in which the broker visits the subtopologies. A
// topic with a wrong count would stop the application, so such a topic is left to the broker.
inline constexpr std::int32_t ambiguous_count = 0;

// Empty when the counts cannot be known: a source topic is missing from `existing` or is a regex,
// or the topology is one that the broker would not accept. It then creates nothing either.
[[nodiscard]] PartitionCounts derive_internal_partitions(const StreamsTopology& topology,
                                                         const PartitionCounts& existing);

}  // namespace topicgate
