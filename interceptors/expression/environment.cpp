#include "interceptors/expression/environment.h"

#include <algorithm>
#include <array>
#include <exception>
#include <initializer_list>

namespace topicgate::policy {
namespace {

std::string_view text_argument(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* text = luaL_checklstring(lua, index, &size);
  return {text, size};
}

template <lua_Integer factor>
int scale(lua_State* lua) {
  const lua_Number product = luaL_checknumber(lua, 1) * factor;
  lua_pushnumber(lua, product);
  int is_whole = 0;
  const lua_Integer whole = lua_tointegerx(lua, -1, &is_whole);
  if (is_whole != 0) lua_pushinteger(lua, whole);
  return 1;
}

// An unknown principal starts with nothing.
int starts_with(lua_State* lua) {
  const std::string_view prefix = text_argument(lua, 2);
  lua_pushboolean(lua, !lua_isnil(lua, 1) && text_argument(lua, 1).starts_with(prefix) ? 1 : 0);
  return 1;
}

constexpr std::array<luaL_Reg, 4> helpers{{{"hours", scale<3'600'000>},
                                           {"days", scale<86'400'000>},
                                           {"gib", scale<1'073'741'824>},
                                           {"starts_with", starts_with}}};

void push_value(lua_State* lua, const VariableValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) {
    lua_pushboolean(lua, *flag ? 1 : 0);
  } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    lua_pushinteger(lua, *integer);
  } else if (const auto* real = std::get_if<double>(&value)) {
    lua_pushnumber(lua, *real);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    lua_pushlstring(lua, text->data(), text->size());
  } else if (const auto* items = std::get_if<std::vector<std::string>>(&value)) {
    lua_newtable(lua);
    for (const std::string& item : *items) {
      lua_pushlstring(lua, item.data(), item.size());
      lua_pushboolean(lua, 1);
      lua_rawset(lua, -3);
    }
  } else {
    lua_pushnil(lua);
  }
}

// The VariableAccess is the first upvalue of the calling function.
int push_variable(lua_State* lua, Variable variable, std::string_view key) {
  auto& reading = *static_cast<VariableAccess*>(lua_touserdata(lua, lua_upvalueindex(1)));
  try {
    reading.value = reading.variables->read(variable, key);
    reading.stopped = !reading.value;
  } catch (const std::exception&) {
    reading.value.reset();
  }
  if (!reading.value) return luaL_error(lua, "a value could not be read");
  push_value(lua, *reading.value);
  return 1;
}

int read_config(lua_State* lua) {
  return push_variable(lua, Variable::config, text_argument(lua, 2));
}

// The second upvalue is the table of the names that never change.
int read_global(lua_State* lua) {
  lua_pushvalue(lua, 2);
  if (lua_rawget(lua, lua_upvalueindex(2)) != LUA_TNIL) return 1;
  const auto* name = std::ranges::find(variable_names, text_argument(lua, 2));
  if (name == variable_names.end()) return luaL_error(lua, "unknown name");
  return push_variable(lua, static_cast<Variable>(name - variable_names.begin()), {});
}

int refuse_assignment(lua_State* lua) {
  return luaL_error(lua, "an expression can change nothing");
}

// Replaces the table or function on top of the stack with an empty table that reads through it.
void make_read_only(lua_State* lua) {
  lua_newtable(lua);
  lua_newtable(lua);
  lua_rotate(lua, -3, -1);
  lua_setfield(lua, -2, "__index");
  lua_pushcfunction(lua, refuse_assignment);
  lua_setfield(lua, -2, "__newindex");
  lua_setmetatable(lua, -2);
}

// Copies members of one of Lua's libraries into the table on top of the stack.
void borrow(lua_State* lua, lua_CFunction open_library, std::initializer_list<const char*> names) {
  lua_pushcfunction(lua, open_library);
  lua_call(lua, 0, 1);
  for (const char* name : names) {
    lua_getfield(lua, -1, name);
    lua_setfield(lua, -3, name);
  }
  lua_pop(lua, 1);
}

// Patterns and `rep` would run outside the cap on steps.
void limit_text_methods(lua_State* lua) {
  lua_newtable(lua);
  borrow(lua, luaopen_string, {"sub", "len", "lower", "upper"});
  lua_pushliteral(lua, "");
  lua_getmetatable(lua, -1);
  lua_pushvalue(lua, -3);
  lua_setfield(lua, -2, "__index");
  lua_pop(lua, 3);
}

// Without its generator of random numbers, which has a state.
void push_math(lua_State* lua) {
  lua_pushcfunction(lua, luaopen_math);
  lua_call(lua, 0, 1);
  for (const char* name : {"random", "randomseed"}) {
    lua_pushnil(lua);
    lua_setfield(lua, -2, name);
  }
  make_read_only(lua);
}

}  // namespace

std::set<std::string_view> global_names() {
  std::set<std::string_view> names{"config", "math", "tonumber", "tostring"};
  names.insert(variable_names.begin(), variable_names.end());
  for (const luaL_Reg& helper : helpers) names.insert(helper.name);
  return names;
}

void push_environment(lua_State* lua, VariableAccess& reading) {
  limit_text_methods(lua);
  lua_pushlightuserdata(lua, &reading);
  lua_newtable(lua);
  borrow(lua, luaopen_base, {"tonumber", "tostring"});
  for (const luaL_Reg& helper : helpers) {
    lua_pushcfunction(lua, helper.func);
    lua_setfield(lua, -2, helper.name);
  }
  push_math(lua);
  lua_setfield(lua, -2, "math");
  lua_pushlightuserdata(lua, &reading);
  lua_pushcclosure(lua, read_config, 1);
  make_read_only(lua);
  lua_setfield(lua, -2, "config");
  lua_pushcclosure(lua, read_global, 2);
  make_read_only(lua);
}

}  // namespace topicgate::policy
