// The command line, as plain values.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "conf/load.h"
#include "proxy/cli/question.h"

namespace topicgate::cli {

inline constexpr int exit_ok = 0;
inline constexpr int exit_failure = 1;  // a refusal, a finding, or a failure at run time
inline constexpr int exit_usage = 2;    // bad arguments or settings

enum class Command : std::uint8_t { serve, check, explain, scan };

struct Arguments {
  Command command = Command::serve;
  conf::Sources sources;
  bool json = false;
  bool cluster = false;
  bool strict = false;
  std::string save;  // where `check` writes the profile
  Question question;
};

// Gives an exit status in place of arguments once it has printed help, the version or an error.
[[nodiscard]] std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv);

}  // namespace topicgate::cli
