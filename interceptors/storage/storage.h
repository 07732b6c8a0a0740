// The last stage for a topic: it makes what the rules and the chain have set fit the cluster.
#pragma once

#include "interceptors/core/topic_draft.h"

namespace topicgate::policy {

// With `migrates`, an existing topic gets all that a new one would.
void fit_storage(TopicDraft& topic, bool migrates = false);

}  // namespace topicgate::policy
