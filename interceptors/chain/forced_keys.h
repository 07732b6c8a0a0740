// The chain's part in a change to an existing topic: a forced key has to last.
#pragma once

#include "interceptors/chain/chain.h"

namespace topicgate::policy {

void keep_forced_keys(const Chain& chain, TopicDraft& topic);

}  // namespace topicgate::policy
