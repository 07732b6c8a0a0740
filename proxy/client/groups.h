// Which groups name which dead-letter queue. A group has its configs whether or not it has ever had
// a member, and any broker lists and describes them all.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codec/messages/describe_configs.h"
#include "codec/messages/list_config_resources.h"
#include "interceptors/model/facts.h"

namespace topicgate {

class ClusterClient;

// The first version of ListConfigResources that lists groups. An older broker has no DLQs.
constexpr std::int16_t first_version_listing_groups = 1;

// It takes the DescribeConfigs permission on the cluster.
[[nodiscard]] codec::ListConfigResourcesRequest configured_groups_request();

// From a group's configs. Empty if it names no DLQ.
[[nodiscard]] std::optional<policy::DlqUse> dlq_use_of(const policy::Fact& group);

// The steps of one reading, without the I/O, so that a worker and a blocking client share them.
class DlqListing {
 public:
  explicit DlqListing(codec::ListConfigResourcesResponse groups);

  // Empty once every group has been asked about.
  [[nodiscard]] std::optional<codec::DescribeConfigsRequest> next_request();
  void take(const codec::DescribeConfigsResponse& reply);

  // The uses that were found, with an error if there may be others.
  [[nodiscard]] policy::Fact finish() &&;

 private:
  std::vector<codec::ListConfigResourcesResponse::Resource> waiting_;
  policy::Fact fact_;
};

// Both throw ClientError.
[[nodiscard]] codec::ListConfigResourcesResponse list_configured_groups(ClusterClient& client);
[[nodiscard]] policy::Fact read_dlq_uses(ClusterClient& client);

}  // namespace topicgate
