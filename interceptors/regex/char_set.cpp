#include "interceptors/regex/char_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "interceptors/regex/error.h"

namespace topicgate::policy {
namespace {

constexpr char32_t last_code_point = 0x10FFFF;

std::string pcre_literal(char32_t c) {
  return fmt::format("\\x{{{:x}}}", static_cast<std::uint32_t>(c));
}

[[noreturn]] void reject_category_algebra() {
  throw RegexError("a Unicode category in an intersection or a nested negation is not supported");
}

}  // namespace

CharSet::CharSet(std::u32string_view range_ends) {
  for (std::size_t i = 0; i + 1 < range_ends.size(); i += 2) {
    ranges_.emplace_back(range_ends[i], range_ends[i + 1]);
  }
}

CharSet CharSet::range(char32_t first, char32_t last) {
  CharSet set;
  set.ranges_.emplace_back(first, last);
  return set;
}

CharSet CharSet::category(std::string_view name, bool negated) {
  CharSet set;
  set.categories_ = fmt::format("\\{}{{{}}}", negated ? 'P' : 'p', name);
  return set;
}

void CharSet::add(const CharSet& other) {
  if (negated_ || other.negated_) reject_category_algebra();
  ranges_.insert(ranges_.end(), other.ranges_.begin(), other.ranges_.end());
  categories_ += other.categories_;
}

CharSet CharSet::complement() const {
  CharSet result;
  if (!categories_.empty()) {
    result = *this;
    result.negated_ = !negated_;
    return result;
  }
  char32_t next = 0;
  for (const auto& [first, last] : merged()) {
    if (first > next) result.ranges_.emplace_back(next, first - 1);
    next = last + 1;
  }
  if (next <= last_code_point) result.ranges_.emplace_back(next, last_code_point);
  return result;
}

CharSet CharSet::intersection(const CharSet& other) const {
  if (!categories_.empty() || !other.categories_.empty()) reject_category_algebra();
  CharSet outside = complement();
  outside.add(other.complement());
  return outside.complement();
}

CharSet CharSet::in_both_cases() const {
  CharSet result = *this;
  for (const auto& [first, last] : ranges_) {
    for (const auto& [from, to] : {Range{U'a', U'A'}, Range{U'A', U'a'}}) {
      const char32_t low = std::max(first, from);
      const char32_t high = std::min<char32_t>(last, from + (U'z' - U'a'));
      if (low <= high) result.ranges_.emplace_back(low - from + to, high - from + to);
    }
  }
  return result;
}

std::vector<CharSet::Range> CharSet::merged() const {
  std::vector<Range> sorted = ranges_;
  std::ranges::sort(sorted);
  std::vector<Range> result;
  for (const Range& range : sorted) {
    if (!result.empty() && range.first <= result.back().second + 1) {
      result.back().second = std::max(result.back().second, range.second);
    } else {
      result.push_back(range);
    }
  }
  return result;
}

std::string CharSet::to_pcre() const {
  const auto is_surrogate = [](char32_t c) { return c >= 0xD800 && c <= 0xDFFF; };
  std::string members = categories_;
  for (auto [first, last] : merged()) {
    // PCRE2 refuses a surrogate as the end of a range, and no text holds one.
    if (is_surrogate(first)) first = 0xE000;
    if (is_surrogate(last)) last = 0xD7FF;
    if (first <= last) members += pcre_literal(first);
    if (first < last) members += "-" + pcre_literal(last);
  }
  if (members.empty()) return R"([^\x{0}-\x{10ffff}])";
  return fmt::format("[{}{}]", negated_ ? "^" : "", members);
}

}  // namespace topicgate::policy
