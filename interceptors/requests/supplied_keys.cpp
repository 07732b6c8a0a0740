#include "interceptors/requests/requests.h"
#include "interceptors/rules/enforcement.h"
#include "interceptors/storage/storage.h"

namespace topicgate::policy {
namespace {

// `topic` is the policy's result for a request that left `entry` out.
bool is_supplied(const ConfigEntry& entry, TopicDraft& topic) {
  if (same_value(entry.key, entry.value, topic.own(entry.key))) return true;
  // Inkless adds this to a diskless topic, and the chain then keeps it.
  if (entry.key == keys::remote_storage) {
    return is_true(entry.value) && topic.forced(keys::diskless) != nullptr &&
           is_true(topic.own(keys::diskless));
  }
  // A -2 may stand in for an inherited value that cannot be read here.
  return follows_total_retention(entry.key, *entry.value) &&
         topic.forced(keys::remote_storage) != nullptr && !topic.value(entry.key);
}

}  // namespace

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
    fit_storage(topic);
    if (is_supplied(entry, topic)) supplied.push_back(entry.key);
  }
  return supplied;
}

}  // namespace topicgate::policy
