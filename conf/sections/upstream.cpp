// How the cluster is reached.
#include "conf/sections/sections.h"

namespace topicgate::conf::rows {
namespace {

// clang-format off
constexpr auto address_rows = std::to_array<Setting>({
  {"bootstrap.servers", {Kind::addresses}, "(required)", at_start,
   into<&Settings::upstream, &UpstreamSettings::bootstrap_servers>,
   "The cluster. Clients are spread over the addresses, and one that does not answer is passed over."},
});
// clang-format on

// clang-format off
constexpr auto probe_rows = std::to_array<Setting>({
  {"upstream.connect.timeout.ms", from(1), "3000", at_start,
   into<&Settings::upstream, &UpstreamSettings::connect_timeout>,
   "How long one address may take to connect before the next is tried."},
  {"upstream.probe.interval.ms", from(1), "10000", at_start,
   into<&Settings::upstream, &UpstreamSettings::probe_interval>,
   "How often the cluster's health and brokers are probed."},
});
// clang-format on

}  // namespace

Section upstream() {
  return {"Towards the cluster", join({address_rows, upstream_security(), probe_rows}),
          check_upstream_security};
}

}  // namespace topicgate::conf::rows
