#include "proxy/cli/question.h"

namespace topicgate::cli {

policy::Decision decide(const policy::Policy& policy, const Question& question,
                        const Deciding& how) {
  policy::Facts facts;
  const policy::Inquiry inquiry{.caller = question.caller,
                                .facts = facts,
                                .explain = how.explain,
                                .own_profile = how.own_profile,
                                .caller_known = question.caller_known};
  for (;;) {
    policy::Decision decision =
        std::visit([&](const auto& item) { return policy.decide(item, inquiry); }, question.item);
    if (decision.needs.empty()) return decision;
    for (const policy::Need& need : decision.needs) facts[need] = how.look_up(need);
  }
}

}  // namespace topicgate::cli
