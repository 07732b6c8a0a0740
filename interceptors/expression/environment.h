// All that an expression can reach. Every table in it is read-only, so nothing outlasts a call.
//
// Lua reports errors by longjmp. So no function that Lua calls may hold an object with a destructor
// while it calls Lua, and none may throw.
#pragma once

#include <lua.hpp>

#include <optional>
#include <set>
#include <string_view>

#include "interceptors/expression/evaluation.h"

namespace topicgate::policy {

// Where the environment reads its variables during one evaluation.
struct VariableAccess {
  Variables* variables = nullptr;
  std::optional<VariableValue> value;  // the last one, on its way into Lua
  bool stopped = false;
};

[[nodiscard]] std::set<std::string_view> global_names();

// Call it in protected mode. `reading` must outlive `lua`.
void push_environment(lua_State* lua, VariableAccess& reading);

}  // namespace topicgate::policy
