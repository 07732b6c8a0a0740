#include "interceptors/requests/requests.h"
#include "interceptors/rules/enforcement.h"

namespace topicgate::policy {

// Each key is taken out in turn, to see whether the policy would put the same value back.
std::vector<std::string> find_supplied_keys(std::string_view name, const Fact& described,
                                            const Stages& stages, DecisionBuilder& builder) {
  const Rules rules = select_rules(stages.rules, name, builder);
  const NewTopic whole = as_new_topic(name, described);
  std::vector<std::string> supplied;
  for (const ConfigEntry& entry : whole.configs) {
    NewTopic without = whole;
    std::erase(without.configs, entry);
    DecisionBuilder trial(builder.options(), builder.inquiry());
    TopicDraft topic(without, &described, trial);
    set_rule_values(rules, topic);
    run_chain(stages.chain, topic);
    if (same_value(entry.key, entry.value, topic.own(entry.key))) supplied.push_back(entry.key);
  }
  return supplied;
}

}  // namespace topicgate::policy
