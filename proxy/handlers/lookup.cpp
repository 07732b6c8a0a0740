#include "proxy/handlers/lookup.h"

#include <algorithm>

#include "interceptors/item.h"
#include "proxy/client/describe.h"
#include "proxy/cluster/broker_list.h"

namespace topicgate {
namespace {

// A reply of about 300 KB, which decodes in a millisecond or two.
constexpr std::size_t topics_per_lookup = 200;

policy::Fact unanswered() {
  return {codec::error::unsupported_version, "the broker gave no answer to DescribeConfigs"};
}

Task<codec::DescribeConfigsResponse> describe(Exchange& exchange, policy::ResourceKind kind,
                                              std::span<const std::string> names) {
  codec::DescribeConfigsRequest request;
  for (const std::string& name : names) {
    request.resources.push_back({static_cast<std::int8_t>(kind), name});
  }
  auto response = co_await ask(exchange, codec::Api::describe_configs, request);
  co_return response ? std::move(*response) : codec::DescribeConfigsResponse();
}

// A broker describes only itself. If the client did not choose one, its address may tell which it
// is; failing that, every id is tried in one request.
Task<std::vector<std::string>> likely_node_ids(Exchange& exchange) {
  const Destination& destination = *exchange.state().destination;
  std::vector<std::string> same_address;
  std::vector<std::string> all;
  if (destination.node_id) {
    all.push_back(std::to_string(*destination.node_id));
    co_return all;
  }
  const auto brokers = co_await look_up_brokers(exchange);
  for (const auto& [node_id, address] : brokers) {
    all.push_back(std::to_string(node_id));
    if (address == destination.address) same_address.push_back(all.back());
  }
  co_return same_address.empty() ? all : same_address;
}

Task<policy::Fact> look_up_cluster(Exchange& exchange) {
  const std::vector<std::string> node_ids = co_await likely_node_ids(exchange);
  const auto response = co_await describe(exchange, policy::ResourceKind::broker, node_ids);
  const auto& results = response.results;
  if (results.empty()) co_return unanswered();
  const auto own = std::ranges::find(results, codec::error::none,
                                     &codec::DescribeConfigsResponse::Result::error_code);
  co_return fact_of(own == results.end() ? results.front() : *own);
}

}  // namespace

Task<std::map<std::int32_t, conf::Address>> look_up_brokers(Exchange& exchange) {
  const codec::MetadataRequest request = brokers_request();
  const auto metadata = co_await ask(exchange, codec::Api::metadata, request);
  auto brokers = brokers_of(metadata.value_or(codec::MetadataResponse()));
  exchange.state().context.directory.learn(brokers);
  co_return brokers;
}

Task<> look_up(Exchange& exchange, const std::set<policy::Need>& needs, policy::Facts& facts) {
  std::vector<std::string> topics;
  for (const policy::Need& need : needs) {
    if (need.kind == policy::Need::Kind::cluster_configs) {
      policy::Fact fact = co_await look_up_cluster(exchange);
      facts[need] = std::move(fact);
    } else {
      facts[need] = unanswered();
      topics.push_back(need.name);
    }
  }
  for (std::span<const std::string> rest = topics; !rest.empty();) {
    const auto batch = rest.first(std::min(rest.size(), topics_per_lookup));
    rest = rest.subspan(batch.size());
    const auto response = co_await describe(exchange, policy::ResourceKind::topic, batch);
    for (const auto& result : response.results) {
      facts[{policy::Need::Kind::topic_configs, result.resource_name}] = fact_of(result);
    }
  }
}

}  // namespace topicgate
