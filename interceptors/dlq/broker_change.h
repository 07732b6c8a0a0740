// How a change to the brokers' configs affects the cluster facts that dead letters depend on.
#pragma once

#include "interceptors/model/item.h"
#include "interceptors/model/profile.h"

namespace topicgate::policy {

[[nodiscard]] bool may_affect_dlqs(const ConfigChange& change);

// `broker` describes one broker before the change, or has failed. A DLQ setting that is deleted is
// taken to go back to Kafka's default, since no description shows the value beneath it.
[[nodiscard]] Profile profile_after(const ConfigChange& change, const Fact& broker, Profile before);

}  // namespace topicgate::policy
