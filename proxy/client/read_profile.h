// Reads from a cluster all that the policy may know about it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codec/messages/metadata.h"
#include "interceptors/model/profile.h"
#include "proxy/client/cluster_client.h"

namespace topicgate {

using BrokerInfo = codec::MetadataResponse::Broker;

// Opens a connection that is logged in. Throws ClientError.
using Connect = std::function<ClusterClient(const conf::Address&)>;

struct ClusterReading {
  std::vector<BrokerInfo> brokers;  // by node id
  // The features and racks take no rights, so they are there even if `broker_config` has failed.
  policy::Profile profile;
  policy::Fact broker_config;  // of the first broker that could be reached, or why there is none
};

// `client` is logged in at any broker. A broker describes only itself, so `connect` is called if
// `client` was not dialled at an advertised address. Throws ClientError only if `client` fails.
[[nodiscard]] ClusterReading read_profile(ClusterClient& client, const Connect& connect);

[[nodiscard]] conf::Address address_of(const BrokerInfo& broker);

}  // namespace topicgate
