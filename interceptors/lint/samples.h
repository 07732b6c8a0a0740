// Finds items that rules cover, to show that two rules can meet.
//
// Whether two regexes share a match cannot be told in general. So samples are guessed from the
// patterns and then tried: an overlap that is found is real, and one that is missed is settled
// item by item.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "interceptors/model/options.h"

namespace topicgate::policy {

// Legal topic names that match `regexes`, if given, and that `rule` covers.
[[nodiscard]] std::vector<std::string> sample_topics(const std::optional<RegexList>& regexes,
                                                     const Rule& rule);

struct SampledRule {
  explicit SampledRule(const Rule& sampled);

  const Rule& rule;
  std::vector<std::string> topics;  // each is covered by the rule
  std::vector<std::string> client_ids;
  std::vector<std::string> principals;
};

// A topic that both rules cover, for some caller that both cover.
[[nodiscard]] std::optional<std::string> shared_topic(const SampledRule& one,
                                                      const SampledRule& other);

}  // namespace topicgate::policy
