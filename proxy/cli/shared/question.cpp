#include "proxy/cli/shared/question.h"

namespace topicgate::cli {

policy::Caller named_caller(const std::optional<std::string>& client_id,
                            const std::optional<std::string>& principal) {
  const bool is_short = principal && !principal->starts_with("User:");
  return {client_id.value_or(""), is_short ? "User:" + *principal : principal};
}

policy::Decision decide(const policy::Policy& policy, const Question& question,
                        const DecideOptions& how) {
  const policy::Caller caller = question.caller.value_or(policy::Caller{});
  policy::Facts facts;
  const policy::Inquiry inquiry{.caller = caller,
                                .facts = facts,
                                .explain = how.explain,
                                .own_profile = how.own_profile,
                                .caller_known = question.caller.has_value(),
                                .all_violations = true};
  for (;;) {
    policy::Decision decision =
        std::visit([&](const auto& item) { return policy.decide(item, inquiry); }, question.item);
    if (decision.needs.empty()) return decision;
    for (const policy::Need& need : decision.needs) facts[need] = how.look_up(need);
  }
}

}  // namespace topicgate::cli
