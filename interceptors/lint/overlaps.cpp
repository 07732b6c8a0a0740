#include "interceptors/lint/overlaps.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace topicgate::policy {
namespace {

// Text that every match contains; empty if none is plain to see.
std::string leading_text(std::string_view pattern) {
  int depth = 0;
  for (const char c : pattern) {
    depth += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
    if (c == '|' && depth == 0) return {};
  }
  for (const std::string_view skipped : {"^", ".*", ".+"}) {
    if (pattern.starts_with(skipped)) pattern.remove_prefix(skipped.size());
  }
  std::string text;
  while (!pattern.empty()) {
    const char c = pattern.front();
    const std::size_t dot = pattern.starts_with("[.]") ? 3 : (pattern.starts_with("\\.") ? 2 : 0);
    if (dot == 0 && std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '-' && c != '_') break;
    pattern.remove_prefix(std::max<std::size_t>(dot, 1));
    if (pattern.find_first_of("?*{") == 0) break;
    text += dot == 0 ? c : '.';
  }
  return text;
}

}  // namespace

RulePairs find_likely_overlaps(const std::vector<SampledRule>& rules, std::size_t limit) {
  std::map<std::string, std::set<std::size_t>, std::less<>> by_text;
  for (std::size_t position = 0; position < rules.size(); ++position) {
    const auto& regexes = rules[position].rule.include_topics;
    if (!regexes) by_text[""].insert(position);
    for (const Regex& regex : regexes.value_or(RegexList{})) {
      by_text[leading_text(regex.pattern())].insert(position);
    }
  }
  std::set<std::size_t> lengths;
  for (const auto& [text, positions] : by_text) lengths.insert(text.size());

  RulePairs pairs;
  for (std::size_t one = 0; one < rules.size() && pairs.complete; ++one) {
    std::set<std::string_view> parts;
    for (const std::string_view topic : rules[one].topics) {
      for (const std::size_t length : lengths) {
        for (std::size_t start = 0; start + length <= topic.size(); ++start) {
          if (by_text.contains(topic.substr(start, length)))
            parts.insert(topic.substr(start, length));
        }
      }
    }
    for (const std::string_view part : parts) {
      for (const std::size_t other : by_text.find(part)->second) {
        if (other != one) pairs.positions.emplace(std::max(one, other), std::min(one, other));
      }
    }
    pairs.complete = pairs.positions.size() <= limit;
  }
  return pairs;
}

}  // namespace topicgate::policy
