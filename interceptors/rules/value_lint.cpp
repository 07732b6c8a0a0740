#include "interceptors/rules/value_lint.h"

#include <cstdint>
#include <limits>

#include "interceptors/dlq/dlq_keys.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/values.h"

namespace topicgate::policy {
namespace {

// Why no topic can have `value` for `key`; empty if one can, as far as is known.
std::string rule_value_fault(std::string_view key, std::string_view value) {
  if (is_dlq_key(key))
    return dlq_entry_fault(ResourceKind::topic, {}, {std::string(key), std::string(value)});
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

std::string bound_fault(std::string_view key, std::string_view bound) {
  const TopicKey* known = find_topic_key(key);
  if (known != nullptr && known->type != ValueType::integer && known->type != ValueType::real) {
    return fmt::format("{} is not a number, so it cannot have a bound", key);
  }
  if (follows_total_retention(key, bound)) return "it stands for another key's value";
  if (std::string fault = rule_value_fault(key, bound); !fault.empty()) return fault;
  return magnitude(key, bound) ? "" : "it must be a number";
}

void report_fault(const Check& check, std::string_view text, std::string_view fault,
                  std::vector<Remark>& remarks) {
  if (fault.empty()) return;
  remarks.push_back({check.setting(), fmt::format("'{}' is not valid: {}", text, fault)});
}

}  // namespace

void lint_key(const Check& check, LintReport& report) {
  if (find_topic_key(check.key()) != nullptr || is_dlq_key(check.key())) return;
  report.warnings.push_back(
      {check.setting(),
       fmt::format("Kafka 4.4 has no topic config '{}'; check its spelling", check.key())});
}

void lint_value(const Check& check, std::string_view value, LintReport& report) {
  report_fault(check, value, rule_value_fault(check.key(), value), report.errors);
}

void lint_bound(const Check& check, std::string_view bound, LintReport& report) {
  report_fault(check, bound, bound_fault(check.key(), bound), report.errors);
}

}  // namespace topicgate::policy
