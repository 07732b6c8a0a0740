// One request of a client, as the commands put it to the policy.
#pragma once

#include <functional>
#include <variant>

#include "interceptors/policy.h"

namespace topicgate::cli {

struct Question {
  std::variant<policy::NewTopic, policy::ConfigChange> item;
  policy::Caller caller;
  bool caller_known = true;
};

// Where the facts come from, and how much of the reasoning is wanted.
struct Deciding {
  std::function<policy::Fact(const policy::Need&)> look_up;
  const policy::Profile* own_profile = nullptr;
  bool explain = false;
};

// Asks the policy until it needs no more facts, as serving does.
[[nodiscard]] policy::Decision decide(const policy::Policy& policy, const Question& question,
                                      const Deciding& how);

}  // namespace topicgate::cli
