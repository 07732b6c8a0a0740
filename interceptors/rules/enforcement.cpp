#include "interceptors/rules/enforcement.h"

namespace topicgate::policy {
namespace {

void for_each_check(const Rules& rules, const TopicDraft& topic, const auto& run) {
  for (const CompiledRule* rule : rules) {
    for (const auto& check : rule->checks) {
      if (topic.builder().done()) return;
      run(*check);
    }
  }
}

}  // namespace

void set_rule_values(const Rules& rules, TopicDraft& topic) {
  for_each_check(rules, topic, [&](const Check& check) { check.set_values(topic); });
}

void judge_by_rules(const Rules& rules, TopicDraft& topic, const LeftToChain& left_to_chain) {
  for_each_check(rules, topic, [&](const Check& check) { check.judge(topic, left_to_chain); });
}

void judge_result_by_rules(const Rules& rules, TopicDraft& topic,
                           const LeftToChain& left_to_chain) {
  for_each_check(rules, topic,
                 [&](const Check& check) { check.judge_result(topic, left_to_chain); });
}

}  // namespace topicgate::policy
