#include "interceptors/expression/expression.h"

#include <random>
#include <thread>

#include "tests/unit/interceptors/support.h"

namespace topicgate::policy::test {
namespace {

struct SameText final : Variables {
  std::optional<VariableValue> read(Variable /*variable*/, std::string_view key) override {
    if (key == "throw") throw std::runtime_error("no");
    return key == "stop" ? std::nullopt : std::optional<VariableValue>(text);
  }
  std::string text = "Orders";
};

// "yes", "no", "stopped", or the failure.
std::string result_of(const Expression& expression, SameText variables = {}) {
  const Evaluation evaluation = expression.evaluate(variables);
  return Names{"no", "yes", "stopped", evaluation.failure}.at(
      static_cast<std::size_t>(evaluation.result));
}
std::string result_of(std::string_view text) { return result_of(Expression(text)); }

std::string error_of(std::string_view text) {
  try {
    Expression{text};
  } catch (const ExpressionError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace

TEST_CASE("an expression has its helpers, math and four methods of a text") {
  for (const char* text :
       {"hours(24) == days(1) and tostring(days(1)) == '86400000'", "hours(0.5) == 1800000",
        "gib(2) == 2 << 30", "days(2^62) > math.maxinteger", "starts_with(topic, 'Ord')",
        "not starts_with(nil, '') and not starts_with('a', 'ab')",
        "tonumber('5') == math.max(1, 5)",
        "topic:sub(1, 2):lower() == 'or' and topic:upper():len() == #topic", "0 -- a comment",
        "({Orders = true})[topic]", "(function(name) local n = #name return n == 6 end)(topic)"}) {
    INFO(text);
    CHECK(result_of(text) == "yes");
  }
  CHECK(result_of("nil") == "no");
  CHECK(result_of("config.stop") == "stopped");
  check_mentions(result_of("config.throw"), {"could not be read"});
  check_mentions(result_of("topic > 5"), {"attempt to compare"});
}

TEST_CASE("a text that is not one expression, or has an unknown name, is refused") {
  for (const char* text :
       {"1 +", "x = 1", "1, 2", "1;", "...", "true) or (false", "1 --[[",
        "1) end, (function() while true do end end)(), function() return (1", "\x1bLua"}) {
    check_mentions(error_of(text), {"is not one Lua expression"});
  }
  for (const std::string name : {"os", "io", "load", "require", "string", "debug", "pcall", "_G",
                                 "_ENV", "getmetatable", "rawset", "collectgarbage", "partitons"}) {
    check_mentions(
        error_of("topic == 'other words' and false and (function() return " + name + " end)()"),
        {"unknown name '" + name + "'"});
  }
  check_mentions(error_of(""), {"empty"});
  check_mentions(error_of(std::string(8193, '1')), {"8192"});
  check_mentions(error_of(std::string(4000, '(') + "1" + std::string(4000, ')')), {"not one"});
}

TEST_CASE("the rest of Lua's library is out of reach") {
  for (const char* text : {"topic.find", "topic.rep", "topic.gsub", "topic.format", "topic.dump",
                           "math.random", "math.randomseed"}) {
    CHECK(result_of(text) == "no");
  }
}

TEST_CASE("an expression leaves nothing behind") {
  for (const std::string target :
       {"topic", "days", "math.huge", "math.new", "config.x", "('').sub"}) {
    const std::string result = result_of("(function() " + target + " = 1 return true end)()");
    CHECK(result != "yes");
    CHECK(result != "no");
  }
  CHECK(result_of("math.huge > 1 and not math.new and days(1) > 1 and topic:sub(1) == 'Orders'") ==
        "yes");
}

TEST_CASE("no expression outlasts its caps, and the next one is unharmed") {
  for (const std::string body :
       {"while true do end", "::again:: goto again", "local function f() return f() end f()",
        "local function f() return 1 + f() end f()", "local s = 'x' while true do s = s .. s end",
        "local t = {} for i = 1, 1e9 do t[i] = {} end",
        "local function f(...) return f(1, ...) end f()",
        "local s = '\\0' for i = 1, 17 do s = s .. s end while s <= s do end"}) {
    check_mentions(result_of("(function() " + body + " end)()"), {"reached its cap"});
    CHECK(result_of("topic == 'Orders'") == "yes");
  }
  const Expression loop(
      "(function() for i = 1, 1000 do local n = tonumber(topic) end return true end)()");
  for (int run = 0; run < 50; ++run) CHECK(result_of(loop) == "yes");
  SameText long_text;
  long_text.text.assign(30'000, '1');
  check_mentions(result_of(loop, long_text), {"reached its cap"});
  CHECK(result_of(Expression("starts_with(topic:lower(), '1')"), long_text) == "yes");
}

TEST_CASE("threads share an expression, and old ones are let go") {
  const Expression shared("#topic == 6");
  std::string other;
  std::thread([&] { other = result_of(shared); }).join();
  CHECK(other == "yes");
  int right = 0;
  for (int n = 0; n < 4200; ++n) right += result_of(std::to_string(n) + " == 7") == "yes" ? 1 : 0;
  CHECK(right == 1);
  CHECK(result_of(shared) == "yes");
}

TEST_CASE("random texts are refused or evaluated, the same each time") {
  const Names tokens{"topic", "config",     "math",   "days", "(",     ")",    "(",    ")",
                     "{",     "}",          "[",      "]",    "1",     "'a'",  "..",   "#",
                     "not",   "and",        "==",     "<",    ".huge", ":sub", ",",    "-",
                     "//",    "function()", "return", "end",  "--",    "\n",   "_ENV", "nil"};
  std::mt19937 random(1);
  int evaluated = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text;
    for (auto count = 1 + random() % 6; count > 0; --count)
      text += tokens[random() % tokens.size()] + " ";
    if (error_of(text) != "no error") continue;
    const Expression expression(text);
    CHECK(result_of(expression) == result_of(expression));
    ++evaluated;
  }
  CHECK(evaluated > 500);
}

}  // namespace topicgate::policy::test
