// Read-only access to the cluster, for `--cluster` and `scan`.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "codec/messages/metadata.h"
#include "conf/settings.h"
#include "interceptors/facts.h"
#include "interceptors/item.h"
#include "proxy/client/cluster_client.h"
#include "proxy/client/describe.h"
#include "proxy/tls/context.h"

namespace topicgate::cli {

using Broker = codec::MetadataResponse::Broker;

class Inspector {
 public:
  // Logs in at the first bootstrap server that answers, and throws if none does. `settings` must
  // outlive this.
  explicit Inspector(const conf::Settings& settings);

  [[nodiscard]] ClusterClient& bootstrap() { return bootstrap_; }
  [[nodiscard]] const std::vector<Broker>& brokers() const { return brokers_; }
  // At its own address, logged in. Throws ClientError.
  [[nodiscard]] ClusterClient connect(const Broker& broker) const;
  // The cluster's config is that of the first broker that can be reached.
  [[nodiscard]] policy::Fact look_up(const policy::Need& need);

 private:
  [[nodiscard]] ClusterClient connect(const conf::Address& address) const;
  [[nodiscard]] ClusterClient connect_to_any();

  const conf::Settings& settings_;
  TlsContexts tls_;
  std::vector<Broker> brokers_;  // filled in while bootstrap_ is made
  ClusterClient bootstrap_;
};

// A broker describes only itself, so `client` must be connected to `broker`.
[[nodiscard]] policy::Fact describe_broker(ClusterClient& client, const Broker& broker);

}  // namespace topicgate::cli
