// The chain's part in a change to an existing topic: a forced key has to last.
#pragma once

#include "interceptors/chain/chain.h"
#include "interceptors/core/alteration.h"

namespace topicgate::policy {

// False if no config that the topic could have would make the chain act on `change`.
[[nodiscard]] bool chain_needs_topic(const Chain& chain, const ConfigChange& change,
                                     const Options& options);

void keep_forced_keys(const Chain& chain, const Alteration& alteration, Draft& draft,
                      DecisionBuilder& builder);

}  // namespace topicgate::policy
