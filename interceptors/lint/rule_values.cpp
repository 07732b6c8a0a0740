#include <cstdint>
#include <limits>

#include "interceptors/dlq/dlq_keys.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/values.h"
#include "interceptors/lint/rules.h"
#include "interceptors/rules/limits.h"
#include "interceptors/rules/selection.h"

namespace topicgate::policy {
namespace {

// Why no topic can have `value` for `key`; empty if one can, as far as is known.
std::string rule_value_fault(const std::string& key, const std::string& value) {
  if (is_dlq_key(key)) return dlq_entry_fault(ResourceKind::topic, {}, {key, value});
  const TopicKey* known = find_topic_key(key);
  if (known == nullptr) return {};
  if (is_count(key)) {
    const std::int64_t most = key == keys::partitions ? std::numeric_limits<std::int32_t>::max()
                                                      : std::numeric_limits<std::int16_t>::max();
    const std::int64_t count = parse_integer(value).value_or(0);
    return count >= 1 && count <= most ? "" : fmt::format("it must be a number from 1 to {}", most);
  }
  if (known->type == ValueType::boolean && !parse_boolean(value).has_value()) {
    return "it must be true or false";
  }
  if (known->type == ValueType::integer && !parse_integer(value)) {
    return "it must be a whole number";
  }
  return known->type == ValueType::real && !parse_real(value) ? "it must be a number" : "";
}

std::string bound_fault(const std::string& key, const std::string& bound) {
  const TopicKey* known = find_topic_key(key);
  if (known != nullptr && known->type != ValueType::integer && known->type != ValueType::real) {
    return fmt::format("{} is not a number, so it cannot have a bound", key);
  }
  if (follows_total_retention(key, bound)) return "it stands for another key's value";
  if (std::string fault = rule_value_fault(key, bound); !fault.empty()) return fault;
  return magnitude(key, bound) ? "" : "it must be a number";
}

class RuleValueLint {
 public:
  RuleValueLint(const Rule& rule, LintReport& problems) : rule_(rule), problems_(problems) {}

  void key(const std::string& setting, const std::string& name) {
    if (find_topic_key(name) != nullptr || is_dlq_key(name)) return;
    problems_.warnings.push_back(
        {setting, fmt::format("Kafka 4.4 has no topic config '{}'; check its spelling", name)});
  }

  template <typename FaultOf>
  void values(std::string_view verb, const std::map<std::string, std::string>& by_key,
              FaultOf fault_of) {
    for (const auto& [name, text] : by_key) {
      const std::string setting = setting_of(rule_, verb, name);
      key(setting, name);
      value(setting, text, fault_of(name, text));
    }
  }

  void value(const std::string& setting, std::string_view text, std::string_view fault) {
    if (fault.empty()) return;
    problems_.errors.push_back({setting, fmt::format("'{}' is not valid: {}", text, fault)});
  }

  void selector(std::string_view verb, const std::optional<RegexList>& regexes) {
    if (!regexes || !regexes->empty()) return;
    problems_.warnings.push_back({setting_of(rule_, verb), "is empty, so it matches nothing"});
  }

 private:
  const Rule& rule_;
  LintReport& problems_;
};

}  // namespace

void lint_rule_values(const Rule& rule, LintReport& problems) {
  RuleValueLint check(rule, problems);
  check.values("default", rule.defaults, rule_value_fault);
  check.values("force", rule.forced, rule_value_fault);
  check.values("at.least", rule.at_least, bound_fault);
  check.values("at.most", rule.at_most, bound_fault);
  for (const auto& [key, choices] : rule.one_of) {
    const std::string setting = setting_of(rule, "one.of", key);
    check.key(setting, key);
    if (choices.empty()) problems.errors.push_back({setting, "is empty, so it can never be met"});
    for (const std::string& choice : choices) {
      check.value(setting, choice, rule_value_fault(key, choice));
    }
  }
  for (const auto& [key, regex] : rule.matches) check.key(setting_of(rule, "matches", key), key);
  for (const std::string& key : rule.forbidden) check.key(setting_of(rule, "forbid"), key);

  check.selector("include.topic.regexes", rule.include_topics);
  check.selector("client.id.regexes", rule.client_ids);
  check.selector("principal.regexes", rule.principals);
  if (!rule.deny && rule.defaults.empty() && rule.forced.empty() && rule.forbidden.empty() &&
      limited_keys(rule).empty()) {
    problems.warnings.push_back(
        {"rules", fmt::format("the rule '{}' sets, limits and denies nothing", rule.name)});
  }
}

}  // namespace topicgate::policy
