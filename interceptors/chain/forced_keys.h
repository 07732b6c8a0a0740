// What the chain does when an existing topic is changed: it keeps each forced key in place.
#pragma once

#include "interceptors/chain/chain.h"

namespace topicgate::policy {

// With `migrates`, the chain then runs as it does for a new topic.
void keep_forced_keys(const Chain& chain, TopicDraft& topic, bool migrates);

}  // namespace topicgate::policy
