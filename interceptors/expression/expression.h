// One Lua 5.4 expression, for `when` and `require`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "interceptors/expression/evaluation.h"

namespace topicgate::policy {

// Immutable, and safe to share between threads.
class Expression {
 public:
  // Throws ExpressionError for a syntax error, an unknown name, or a text that is too long.
  explicit Expression(std::string_view text);

  // It has no I/O, keeps nothing between calls, and is capped in steps and memory.
  [[nodiscard]] Evaluation evaluate(Variables& variables) const;
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::uint64_t id_;  // under which each thread keeps its compiled form
};

}  // namespace topicgate::policy
