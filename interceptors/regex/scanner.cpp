#include "interceptors/regex/scanner.h"

#include <fmt/format.h>

#include "interceptors/regex/error.h"
#include "interceptors/text/utf8.h"

namespace topicgate::policy {

Scanner::Scanner(std::string_view pattern) {
  bool quoting = false;
  bool escaped = false;  // by the backslash before
  for (std::size_t offset = 0; offset < pattern.size();) {
    const std::string_view rest = pattern.substr(offset);
    if (!escaped && rest.starts_with(quoting ? "\\E" : "\\Q")) {
      quoting = !quoting;
      offset += 2;
      continue;
    }
    const auto [character, length] = first_sequence(rest);
    if (!character) throw RegexError(fmt::format("it is not UTF-8 at offset {}", offset));
    symbols_.push_back({*character, quoting, offset});
    escaped = !quoting && !escaped && *character == U'\\';
    offset += length;
  }
}

bool Scanner::sees(std::string_view text, std::size_t skipped) const {
  std::size_t index = next_ + skipped;
  for (const char wanted : text) {
    if (index >= symbols_.size()) return false;
    const Symbol& symbol = symbols_[index++];
    if (symbol.quoted || symbol.character != static_cast<char32_t>(wanted)) return false;
  }
  return true;
}

bool Scanner::eat(std::string_view text) {
  if (!sees(text)) return false;
  next_ += text.size();
  return true;
}

char Scanner::eat_one_of(std::string_view choices) {
  for (const char choice : choices) {
    if (eat({&choice, 1})) return choice;
  }
  return '\0';
}

std::string Scanner::eat_run(std::string_view choices, std::size_t limit) {
  std::string run;
  while (run.size() < limit) {
    const char next = eat_one_of(choices);
    if (next == '\0') break;
    run += next;
  }
  return run;
}

char32_t Scanner::take(std::string_view missing) {
  if (at_end()) fail(missing);
  return symbols_[next_++].character;
}

void Scanner::fail(std::string_view cause) const {
  if (at_end()) throw RegexError(fmt::format("{} at the end", cause));
  throw RegexError(fmt::format("{} near offset {}", cause, symbols_[next_].offset));
}

}  // namespace topicgate::policy
