// Plans how an existing topic is brought into line, for `topicgate migrate`.
#pragma once

#include <vector>

#include "interceptors/scan.h"

namespace topicgate::policy {

struct Repair {
  std::vector<ConfigEntry> entries;   // for IncrementalAlterConfigs
  std::vector<Change> changes;        // the same, with their causes
  std::vector<Violation> drops_data;  // changes that were left out for that reason
  std::vector<Violation> unmendable;  // limits, counts, and keys that the cluster would refuse
};

// Once `entries` are applied, a scan finds nothing but what the two lists name. It asks for no
// facts.
[[nodiscard]] Repair plan_repair(const Policy& policy, const ExistingTopic& topic,
                                 const Inquiry& inquiry, bool allow_data_loss);

}  // namespace topicgate::policy
