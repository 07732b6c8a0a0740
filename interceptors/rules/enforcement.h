// What the rules that cover an item do to it.
//
// First all of them set their values, in order: the first default of a key counts, and the last
// force. Then all of them judge the result. So no rule can slip a value past an earlier one.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "interceptors/core/alteration.h"
#include "interceptors/rules/selection.h"

namespace topicgate::policy {

// The counts are apart, as a client may send a config that is called "partitions".
struct NewTopicDraft {
  Draft configs;
  Draft counts;                                     // a count of -1 is absent
  std::span<const std::int32_t> assigned_replicas;  // with these, `counts` is empty
  const Fact* existing = nullptr;                   // in a scan, the topic's description
  bool partitions_unknown = false;
};

// True for a key that the chain is about to decide, and that the client does not contest.
using LeftToChain = std::function<bool(std::string_view key)>;

void shape_new_topic(const Rules& rules, NewTopicDraft& draft, DecisionBuilder& builder);
void judge_new_topic(const Rules& rules, const NewTopicDraft& draft,
                     const LeftToChain& left_to_chain, DecisionBuilder& builder);

// For counts that cannot be rewritten, so a forced count that differs refuses.
void judge_counts(const Rules& rules, std::string_view key, std::span<const std::int32_t> counts,
                  DecisionBuilder& builder);

// False if the rules' answer to `change` is the same whatever config the topic has. It also asks
// for the cluster's defaults where they can be seen to be needed, which saves a round trip.
[[nodiscard]] bool rules_need_topic(const Rules& rules, const ConfigChange& change,
                                    DecisionBuilder& builder);
void shape_alteration(const Rules& rules, const Alteration& alteration, Draft& draft,
                      DecisionBuilder& builder);
// Judges only the keys whose value `draft` changes.
void judge_alteration(const Rules& rules, const Alteration& alteration, const Draft& draft,
                      const LeftToChain& left_to_chain, DecisionBuilder& builder);

}  // namespace topicgate::policy
