// Under dlq.validation=strict: refuses whatever would break a DLQ that a group names.
//
// Listing the groups is costly, so it is asked for only if the item could break a DLQ. Where the
// groups cannot be read, the item passes with a warning.
#pragma once

#include "interceptors/core/topic_draft.h"

namespace topicgate::policy {

// A creation, a change or a deletion, with all of the policy's edits.
void guard_dlq_topic(TopicDraft& topic);
// A change to the configs of one broker or of all.
void guard_dlq_cluster(const ConfigChange& change, DecisionBuilder& builder);
void guard_dlq_feature(const FeatureUpdate& update, DecisionBuilder& builder);

}  // namespace topicgate::policy
