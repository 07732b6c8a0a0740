// Finds the config changes that make a topic keep less data.
#pragma once

#include <string>
#include <vector>

#include "interceptors/core/topic_draft.h"

namespace topicgate::policy {

struct DataLoss {
  std::string key;
  std::string reason;  // a clause, such as "retention.ms would go down from 9 to 5"
};

// A new value that cannot be read counts as a loss.
[[nodiscard]] std::vector<DataLoss> find_data_loss(TopicDraft& topic);

}  // namespace topicgate::policy
