#include "proxy/cli/cluster/topics.h"

#include <fmt/format.h>

#include <algorithm>

#include "codec/messages/list_config_resources.h"
#include "codec/messages/metadata.h"
#include "interceptors/item.h"
#include "proxy/cli/output.h"

namespace topicgate::cli {
namespace {

// The fewest replicas count: a partition has extra ones while it is being reassigned.
TopicSize size_of(const codec::MetadataResponse::Topic& topic) {
  const auto replicas = [](const auto& partition) { return partition.replica_nodes.size(); };
  if (topic.partitions.empty()) return {};
  return {static_cast<std::int32_t>(topic.partitions.size()),
          static_cast<std::int32_t>(
              replicas(*std::ranges::min_element(topic.partitions, {}, replicas)))};
}

TopicSizes read_topic_sizes(ClusterClient& client) {
  const auto reply = client.call(codec::Api::metadata, codec::MetadataRequest{});
  // Before version 13 the reply has no error code, but a failed one names no broker either.
  if (reply.error_code != 0 || reply.brokers.empty()) {
    throw BrokenTopicList(
        "the broker fails to answer Metadata for all topics, so no client can list them (on "
        "Inkless, one topic whose diskless.enable is not exactly true or false does that)",
        true);
  }
  TopicSizes sizes;
  for (const auto& topic : reply.topics) {
    if (topic.name) sizes[*topic.name] = size_of(topic);
  }
  return sizes;
}

// 0 if the broker cannot tell, or the login may not ask.
std::size_t count_topics_by_config(ClusterClient& client) {
  constexpr auto api = codec::Api::list_config_resources;
  if (client.version_of(api).value_or(0) < 1) return 0;
  const codec::ListConfigResourcesRequest request{
      {static_cast<std::int8_t>(policy::ResourceKind::topic)}};
  return client.call(api, request).config_resources.size();
}

}  // namespace

TopicSizes list_topics(ClusterClient& client) {
  TopicSizes sizes = read_topic_sizes(client);
  const std::size_t by_config = sizes.empty() ? count_topics_by_config(client) : 0;
  if (by_config == 0) return sizes;
  sizes = read_topic_sizes(client);  // the first topic may have been created in between
  if (!sizes.empty()) return sizes;
  throw BrokenTopicList(fmt::format("Metadata lists no topic, but ListConfigResources lists {}; "
                                    "either the login lacks Describe on "
                                    "topics, or the broker's Metadata is broken",
                                    counted(by_config, "topic")),
                        false);
}

}  // namespace topicgate::cli
