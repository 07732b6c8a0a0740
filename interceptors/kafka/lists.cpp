#include "interceptors/kafka/lists.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/values.h"

namespace topicgate::policy {

// As the controller does it: from the schema's default rather than the cluster's, with items
// compared untrimmed, and each SUBTRACT item removing one occurrence.
std::string edit_list(const ConfigEntry& entry, std::optional<std::string_view> stored) {
  const TopicKey* known = find_topic_key(entry.key);
  const std::vector<std::string_view> items =
      split(stored.value_or(known != nullptr ? known->fixed_default : ""), ',');
  const std::string operand = entry.value.value_or("");
  const std::vector<std::string_view> operands = split(operand, ',');

  std::vector<std::string_view> result;
  if (entry.operation == Operation::append) {
    result = items;
    std::set<std::string_view> present(items.begin(), items.end());
    for (const std::string_view item : operands) {
      if (present.insert(item).second) result.push_back(item);
    }
  } else {
    std::multiset<std::string_view> unwanted(operands.begin(), operands.end());
    for (const std::string_view item : items) {
      if (unwanted.extract(item).empty()) result.push_back(item);
    }
  }
  return fmt::to_string(fmt::join(result, ","));
}

}  // namespace topicgate::policy
