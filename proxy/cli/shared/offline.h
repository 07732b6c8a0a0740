// What stands in for the cluster when a command does not connect.
#pragma once

#include "interceptors/policy.h"

namespace topicgate::cli {

// A failed look-up, after which the policy falls back on the settings and the saved profile.
[[nodiscard]] policy::Fact offline_fact(const policy::Need& need);

// A topic as the policy would create it, or as it is asked for if the policy would refuse it.
[[nodiscard]] policy::NewTopic as_created(const policy::Policy& policy, policy::NewTopic topic);

// The answer of a cluster that holds `topic`, which inherits what the settings and the saved
// profile tell. Any other look-up fails.
[[nodiscard]] policy::Fact imagined_fact(const policy::Policy& policy,
                                         const policy::NewTopic& topic, const policy::Need& need);

}  // namespace topicgate::cli
