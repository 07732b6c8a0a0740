#include "proxy/client/groups.h"

#include "codec/errors.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/values.h"
#include "proxy/client/cluster_client.h"
#include "proxy/client/describe.h"

namespace topicgate {
namespace {

constexpr auto group_resource = static_cast<std::int8_t>(policy::ResourceKind::group);

}  // namespace

codec::ListConfigResourcesRequest configured_groups_request() { return {{group_resource}}; }

std::optional<policy::DlqUse> dlq_use_of(const policy::Fact& group) {
  const auto topic = policy::trim(group.value(policy::keys::dlq_topic_name).value_or(""));
  if (topic.empty()) return std::nullopt;
  return policy::DlqUse{std::string(topic),
                        policy::is_true(group.value(policy::keys::dlq_copy_record))};
}

DlqListing::DlqListing(codec::ListConfigResourcesResponse groups)
    : waiting_(std::move(groups.config_resources)), fact_{groups.error_code} {
  if (groups.error_code != codec::error::none) fact_.error_message = "the groups cannot be listed";
}

std::optional<codec::DescribeConfigsRequest> DlqListing::next_request() {
  constexpr std::size_t groups_per_request = 500;
  const std::vector keys{std::string(policy::keys::dlq_topic_name),
                         std::string(policy::keys::dlq_copy_record)};
  if (waiting_.empty()) return std::nullopt;
  codec::DescribeConfigsRequest request;
  for (; !waiting_.empty() && request.resources.size() < groups_per_request; waiting_.pop_back()) {
    request.resources.push_back({group_resource, std::move(waiting_.back().resource_name), keys});
  }
  return request;
}

void DlqListing::take(const codec::DescribeConfigsResponse& reply) {
  for (const auto& result : reply.results) {
    if (result.error_code != codec::error::none) {
      // The broker's message might name the group to a caller who may not know of it.
      fact_.error_code = result.error_code;
      fact_.error_message = "the configs of some groups cannot be read";
    } else if (auto use = dlq_use_of(fact_of(result))) {
      fact_.dlq_uses.emplace(result.resource_name, std::move(*use));
    }
  }
}

policy::Fact DlqListing::finish() && { return std::move(fact_); }

codec::ListConfigResourcesResponse list_configured_groups(ClusterClient& client) {
  constexpr auto api = codec::Api::list_config_resources;
  if (client.version_of(api).value_or(0) < first_version_listing_groups) return {};
  return client.call(api, configured_groups_request());
}

policy::Fact read_dlq_uses(ClusterClient& client) {
  DlqListing listing(list_configured_groups(client));
  while (const auto request = listing.next_request()) {
    listing.take(client.call(codec::Api::describe_configs, *request));
  }
  return std::move(listing).finish();
}

}  // namespace topicgate
