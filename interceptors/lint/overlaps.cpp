#include "interceptors/lint/overlaps.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace topicgate::policy {
namespace {

int is_any_of(char c, std::string_view characters) {
  return characters.find(c) == std::string_view::npos ? 0 : 1;
}

// The longest plain text outside all brackets, which every match contains. Empty if in doubt.
std::string required_text(std::string_view pattern) {
  if (pattern.find("(?i") != std::string_view::npos) return {};
  std::string longest;
  std::string text;
  for (int depth = 0; !pattern.empty();) {
    const char c = pattern.front();
    const bool is_dot = pattern.starts_with("[.]") || pattern.starts_with("\\.");
    const std::size_t length = pattern.starts_with("[.]") ? 3 : (c == '\\' ? 2 : 1);
    const bool is_unusual_escape = c == '\\' && pattern.find_first_of(".dw-", 1) != 1;
    if (is_unusual_escape || (c == '|' && depth == 0)) return {};
    pattern.remove_prefix(length);
    if (length == 1) depth += is_any_of(c, "([{") - is_any_of(c, ")]}");
    const bool is_plain =
        is_dot || std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_';
    if (depth > 0 || !is_plain || pattern.find_first_of("?*{") == 0) {
      text.clear();
    } else {
      text += is_dot ? '.' : c;
      if (text.size() > longest.size()) longest = text;
    }
  }
  return longest;
}

}  // namespace

RulePairs find_likely_overlaps(const std::vector<SampledRule>& rules, std::size_t limit) {
  std::map<std::string, std::set<std::size_t>, std::less<>> by_text;
  for (std::size_t position = 0; position < rules.size(); ++position) {
    const auto& regexes = rules[position].rule.include_topics;
    if (!regexes) by_text[""].insert(position);
    for (const Regex& regex : regexes.value_or(RegexList{})) {
      by_text[required_text(regex.pattern())].insert(position);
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
