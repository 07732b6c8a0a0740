#include "interceptors/expression/sandbox.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "interceptors/text/utf8.h"

namespace topicgate::policy {
namespace {

constexpr std::int64_t max_lua_steps = 20'000;
constexpr std::size_t max_lua_bytes = std::size_t{1} << 20U;
constexpr int steps_per_count = 50;
// One step can compare or convert a whole text, so steps cost more once there is a long one.
constexpr std::size_t text_bytes_per_step = 1024;

// Runs `function` on the value on top of the stack. It can fail only for lack of memory.
void call_protected(lua_State* lua, lua_CFunction function) {
  lua_pushcfunction(lua, function);
  lua_insert(lua, -2);
  if (lua_pcall(lua, 1, 1, 0) == LUA_OK) return;
  lua_settop(lua, 0);
  throw std::bad_alloc();
}

int load_text(lua_State* lua, std::string_view code) {
  return luaL_loadbufferx(lua, code.data(), code.size(), "=", "t");
}

}  // namespace

Sandbox::Sandbox() : lua_(lua_newstate(allocate, this), lua_close) {
  if (!lua_) throw std::bad_alloc();
  lua_pushlightuserdata(lua_.get(), &reading_);
  call_protected(lua_.get(), [](lua_State* lua) {
    push_environment(lua, *static_cast<VariableAccess*>(lua_touserdata(lua, 1)));
    return 1;
  });
  environment_ = keep();
}

std::string Sandbox::syntax_error(std::string_view code) {
  if (load_text(lua_.get(), code) != LUA_OK) return take_error();
  lua_settop(lua_.get(), 0);
  return {};
}

std::set<std::string> Sandbox::upvalues(std::string_view code) {
  push_function(code);
  std::set<std::string> names;
  for (int index = 1; const char* name = lua_getupvalue(lua_.get(), -1, index); ++index) {
    lua_pop(lua_.get(), 1);
    names.insert(name);
  }
  lua_settop(lua_.get(), 0);
  return names;
}

Evaluation Sandbox::evaluate(std::uint64_t id, std::string_view expression, Variables& variables) {
  using enum Evaluation::Result;
  lua_State* const lua = lua_.get();
  auto function = functions_.find(id);
  if (function == functions_.end()) {
    // As a parameter, _ENV hides Lua's own globals, and an assignment to it ends with the call.
    push_function(fmt::format("return function(_ENV) return ({}\n) end", expression));
    function = functions_.emplace(id, keep()).first;
  }
  lua_rawgeti(lua, LUA_REGISTRYINDEX, function->second);
  lua_rawgeti(lua, LUA_REGISTRYINDEX, environment_);
  reading_ = {&variables};
  budget_ = {max_lua_bytes, max_lua_steps, expression.size()};
  lua_sethook(lua, count_steps, LUA_MASKCOUNT, steps_per_count);
  const int status = lua_pcall(lua, 1, 1, 0);
  lua_sethook(lua, nullptr, 0, 0);
  budget_.reset();

  Evaluation evaluation{lua_toboolean(lua, -1) != 0 ? yes : no};
  if (reading_.stopped) {
    evaluation = {stopped};
  } else if (status != LUA_OK) {
    evaluation = {failed, status == LUA_ERRMEM ? "it reached its cap on memory" : take_error()};
  }
  lua_settop(lua, 0);
  return evaluation;
}

void* Sandbox::allocate(void* sandbox, void* block, std::size_t old_size, std::size_t new_size) {
  if (new_size == 0) {
    std::free(block);
    return nullptr;
  }
  if (auto& budget = static_cast<Sandbox*>(sandbox)->budget_) {
    // For a new block, Lua passes the type of the object as the old size.
    const std::size_t growth = new_size - (block == nullptr ? 0 : std::min(old_size, new_size));
    if (growth > budget->bytes) return nullptr;
    budget->bytes -= growth;
    if (block == nullptr && old_size == LUA_TSTRING) {
      budget->longest_text = std::max(budget->longest_text, new_size);
    }
  }
  return std::realloc(block, new_size);
}

void Sandbox::count_steps(lua_State* lua, lua_Debug* /*event*/) {
  void* sandbox = nullptr;
  lua_getallocf(lua, &sandbox);
  Budget& budget = *static_cast<Sandbox*>(sandbox)->budget_;
  budget.steps -=
      steps_per_count * static_cast<std::int64_t>(1 + budget.longest_text / text_bytes_per_step);
  if (budget.steps < 0) luaL_error(lua, "it reached its cap on steps");
}

void Sandbox::push_function(std::string_view code) {
  if (load_text(lua_.get(), code) != LUA_OK || lua_pcall(lua_.get(), 0, 1, 0) != LUA_OK) {
    throw ExpressionError("is not one Lua expression: " + take_error());
  }
}

int Sandbox::keep() {
  call_protected(lua_.get(), [](lua_State* lua) {
    lua_pushinteger(lua, luaL_ref(lua, LUA_REGISTRYINDEX));
    return 1;
  });
  const auto reference = static_cast<int>(lua_tointeger(lua_.get(), -1));
  lua_settop(lua_.get(), 0);
  return reference;
}

std::string Sandbox::take_error() {
  lua_State* const lua = lua_.get();
  std::string_view text = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "an error";
  if (text.starts_with(':')) text.remove_prefix(text.find(' ') + 1);  // the line number
  std::string error = excerpt(text, 200);
  lua_settop(lua, 0);
  return error;
}

}  // namespace topicgate::policy
