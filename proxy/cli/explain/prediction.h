// What would become of a request: the policy's decision, and then the broker's.
#pragma once

#include <optional>

#include "conf/settings.h"
#include "proxy/cli/cluster/requests.h"
#include "proxy/cli/shared/question.h"

namespace topicgate::cli {

struct Prediction {
  // With the look-ups as its first steps, and refused also if the broker would refuse it.
  policy::Decision decision;
  std::optional<BrokerResult> broker;  // empty if the request would not get there, or offline
};

// `cluster` may be null. It changes nothing on the cluster.
[[nodiscard]] Prediction predict(const conf::Settings& settings, const Question& question,
                                 Inspector* cluster);

}  // namespace topicgate::cli
