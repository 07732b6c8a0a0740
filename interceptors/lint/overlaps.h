// Finds the pairs of rules that are worth comparing, without trying every pair.
#pragma once

#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include "interceptors/lint/samples.h"

namespace topicgate::policy {

struct RulePairs {
  std::set<std::pair<std::size_t, std::size_t>> positions;  // the later rule, then the earlier one
  bool complete = true;
};

// A pair is listed if a sample of one rule contains the plain text that a topic regex of the other
// requires. The list ends at about `limit` pairs.
[[nodiscard]] RulePairs find_likely_overlaps(const std::vector<SampledRule>& rules,
                                             std::size_t limit);

}  // namespace topicgate::policy
