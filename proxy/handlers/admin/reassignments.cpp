#include "codec/messages/alter_partition_reassignments.h"
#include "proxy/handlers/admin/handlers.h"
#include "proxy/handlers/admin/item_request.h"

namespace topicgate {
namespace {

// The policy judges a topic, and Kafka answers for each partition.
struct Reassignments : TopicItems {
  using Request = codec::AlterPartitionReassignmentsRequest;
  using Reply = codec::AlterPartitionReassignmentsResponse;
  static constexpr bool allows_repeats = true;
  // Each partition repeats the message, which must not multiply a request's size without bound.
  static constexpr std::size_t partitions_with_message = 1000;

  static auto& items(Request& request) { return request.topics; }
  static auto& results(Reply& reply) { return reply.responses; }

  static policy::Resize to_policy(const Request::Topic& topic, codec::Api) {
    policy::Resize resize{topic.name};
    for (const auto& partition : topic.partitions) {
      if (!partition.replicas) continue;
      resize.assigned_replicas.push_back(static_cast<std::int32_t>(partition.replicas->size()));
      resize.moved_partitions.push_back(partition.partition_index);
    }
    return resize;
  }

  static Reply::Result refuse(const Request::Topic& topic, std::int16_t code,
                              const std::string& text) {
    Reply::Result result{topic.name};
    for (const auto& partition : topic.partitions) {
      result.partitions.push_back({partition.partition_index, code});
    }
    reword(result, text);
    return result;
  }

  static BrokerAnswer answer_of(const Reply::Result& result) {
    for (const auto& partition : result.partitions) {
      if (partition.error_code != codec::error::none) return TopicItems::answer_of(partition);
    }
    return {};
  }

  static void reword(Reply::Result& result, const std::string& text) {
    const std::size_t count = std::min(result.partitions.size(), partitions_with_message);
    for (auto& partition : std::span(result.partitions).first(count)) {
      partition.error_message = text;
    }
  }
};

}  // namespace

Task<> judge_reassignments(Exchange& exchange) { return judge_items<Reassignments>(exchange); }

}  // namespace topicgate
