// Plans the changes that make an existing topic comply with the policy, for `topicgate migrate`.
#pragma once

#include <vector>

#include "interceptors/scan.h"

namespace topicgate::policy {

struct Repair {
  std::vector<Need> needs;            // as in a Decision
  std::vector<ConfigEntry> entries;   // for IncrementalAlterConfigs
  std::vector<Change> changes;        // the same, with their causes
  std::vector<Violation> drops_data;  // changes that were left out for that reason
  std::vector<Violation> unfixable;   // limits, counts, and changes that would be refused
};

// Once `entries` are applied, a scan finds nothing but what the two lists name. No change
// breaks a DLQ, a `require` or a `protect`, as no client's change may.
[[nodiscard]] Repair plan_repair(const Policy& policy, const ExistingTopic& topic,
                                 const Inquiry& inquiry, bool allow_data_loss);

}  // namespace topicgate::policy
