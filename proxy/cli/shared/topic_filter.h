#pragma once

#include <optional>
#include <string>

#include "interceptors/regex/regex.h"

namespace topicgate::cli {

// The value of --topic. Without a regex it takes every topic.
struct TopicFilter {
  std::optional<policy::Regex> regex;

  // Throws if the regex reaches its limits on this name.
  [[nodiscard]] bool takes(const std::string& topic) const;
};

}  // namespace topicgate::cli
