// Lists the topics of a cluster.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>

#include "proxy/client/cluster_client.h"

namespace topicgate::cli {

struct TopicSize {
  std::int32_t partitions = 0;
  std::int32_t replication_factor = 0;
};

using TopicSizes = std::map<std::string, TopicSize>;

// The broker answered, but its list cannot be the whole truth.
class BrokenTopicList : public std::runtime_error {
 public:
  BrokenTopicList(const std::string& cause, bool certain)
      : std::runtime_error(cause), is_certain(certain) {}

  bool is_certain;  // false: the login may just lack the right to see any topic
};

// Every topic that the login may describe. Throws BrokenTopicList and ClientError.
[[nodiscard]] TopicSizes list_topics(ClusterClient& client);

}  // namespace topicgate::cli
