// Turns a client's bytes into valid UTF-8, for a regex or a message.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace topicgate::policy {

inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

struct Utf8Sequence {
  std::optional<char32_t> code_point;  // empty: the bytes are not UTF-8
  std::size_t length = 1;
};

// The sequence at the start of `text`, which is not empty. A faulty one is as long as Java takes
// it to be, so both see the same number of replacement characters.
[[nodiscard]] Utf8Sequence first_sequence(std::string_view text);

// `text` cut to about `limit` bytes, with U+FFFD for control characters and faulty bytes.
[[nodiscard]] std::string excerpt(std::string_view text, std::size_t limit = 100);

}  // namespace topicgate::policy
