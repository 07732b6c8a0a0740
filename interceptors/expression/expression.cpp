#include "interceptors/expression/expression.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <set>

#include "interceptors/expression/environment.h"
#include "interceptors/expression/sandbox.h"

namespace topicgate::policy {
namespace {

constexpr std::size_t max_expression_bytes = 8192;

// A thread that never evaluates an expression never starts Lua.
Sandbox& sandbox() {
  constexpr std::size_t max_compiled = 4096;  // every reload leaves its expressions behind
  thread_local std::optional<Sandbox> instance;
  if (!instance || instance->compiled() > max_compiled) instance.emplace();
  return *instance;
}

// The names that the expression takes from outside, if `locals` are declared there. Lua's own
// compiler tells: it lists each of those that is used, and _ENV for any other name.
std::set<std::string> outside_names(std::string_view text, std::string_view locals) {
  return sandbox().upvalues(
      fmt::format("local {} return function() return ({}\n) end", locals, text));
}

std::string find_unknown_name(std::string_view text, const std::set<std::string_view>& known) {
  const auto is_word = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  };
  std::set<std::string_view> tried = known;
  for (const auto* start = text.begin();
       (start = std::find_if(start, text.end(), is_word)) != text.end();) {
    const std::string_view word(start, std::find_if_not(start, text.end(), is_word));
    start += word.size();
    if (!tried.insert(word).second ||
        !sandbox().syntax_error(fmt::format("local {}", word)).empty()) {
      continue;
    }
    if (outside_names(text, word).contains(std::string(word))) return std::string(word);
  }
  return "_ENV";
}

std::uint64_t next_expression_id() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

}  // namespace

Expression::Expression(std::string_view text) : text_(text), id_(next_expression_id()) {
  if (text.empty()) throw ExpressionError("is empty");
  if (text.size() > max_expression_bytes) {
    throw ExpressionError(fmt::format("is longer than {} bytes", max_expression_bytes));
  }
  // A text that compiles both ways is one expression, and cannot close the brackets around it.
  for (const std::string& code :
       {fmt::format("return {}", text), fmt::format("return function() return ({}\n) end", text)}) {
    if (const std::string error = sandbox().syntax_error(code); !error.empty()) {
      throw ExpressionError("is not one Lua expression: " + error);
    }
  }
  const std::set<std::string_view> known = global_names();
  if (outside_names(text, fmt::to_string(fmt::join(known, ", "))).contains("_ENV")) {
    throw ExpressionError(fmt::format("uses the unknown name '{}'; the names are {}",
                                      find_unknown_name(text, known), fmt::join(known, ", ")));
  }
}

Evaluation Expression::evaluate(Variables& variables) const {
  return sandbox().evaluate(id_, text_, variables);
}

}  // namespace topicgate::policy
