#pragma once

#include <stdexcept>

namespace topicgate::policy {

// The text gives the cause, and the offset where there is one. It does not repeat the pattern.
class RegexError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace topicgate::policy
