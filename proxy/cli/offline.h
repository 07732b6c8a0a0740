// What stands in for the cluster when a command does not connect.
#pragma once

#include <string>
#include <vector>

#include "interceptors/policy.h"

namespace topicgate::cli {

// A failed look-up, after which the policy falls back on the settings and the saved profile.
[[nodiscard]] policy::Fact offline_fact(const policy::Need& need);

// How a broker would describe a topic that sets `configs`, as far as the settings and the saved
// profile tell what it inherits.
[[nodiscard]] policy::Fact imagined_topic(const policy::Policy& policy,
                                          const std::vector<policy::ConfigEntry>& configs);

// The same for a topic that was created through the policy with no config of its own.
[[nodiscard]] policy::Fact imagined_new_topic(const policy::Policy& policy,
                                              const std::string& name);

}  // namespace topicgate::cli
