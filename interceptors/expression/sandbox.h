// A Lua state that runs expressions under caps on steps and memory. One thread uses it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "interceptors/expression/environment.h"

namespace topicgate::policy {

class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox() = default;

  // Empty if `code` compiles. It is not run.
  [[nodiscard]] std::string syntax_error(std::string_view code);
  // The names of the upvalues of a function. `code` must only return that function.
  [[nodiscard]] std::set<std::string> upvalues(std::string_view code);

  // `expression` has passed Expression's checks. It is compiled once for each `id`.
  [[nodiscard]] Evaluation evaluate(std::uint64_t id, std::string_view expression,
                                    Variables& variables);
  [[nodiscard]] std::size_t compiled() const { return functions_.size(); }

 private:
  struct Budget {
    std::size_t bytes = 0;  // that may still be allocated; freeing gives none back
    std::int64_t steps = 0;
    std::size_t longest_text = 0;
  };

  static void* allocate(void* sandbox, void* block, std::size_t old_size, std::size_t new_size);
  static void count_steps(lua_State* lua, lua_Debug* event);

  void push_function(std::string_view code);
  // Replaces the value on top of the stack with a reference to it.
  int keep();
  // Takes the error that is on top of the stack.
  std::string take_error();

  std::optional<Budget> budget_;  // only while an expression runs
  VariableAccess reading_;
  std::unique_ptr<lua_State, decltype(&lua_close)> lua_;
  int environment_ = LUA_NOREF;
  std::unordered_map<std::uint64_t, int> functions_;
};

}  // namespace topicgate::policy
