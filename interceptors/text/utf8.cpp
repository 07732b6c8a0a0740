#include "interceptors/text/utf8.h"

namespace topicgate::policy {

Utf8Sequence first_sequence(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead};
  if (lead < 0xC2 || lead > 0xF4) return {};

  const std::size_t length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  char32_t code_point = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<unsigned char>(i < text.size() ? text[i] : '\0');
    const bool overlong = (lead == 0xE0 && byte < 0xA0) || (lead == 0xF0 && byte < 0x90);
    const bool too_high = lead == 0xF4 && byte > 0x8F;
    if ((byte & 0xC0U) != 0x80 || (i == 1 && (overlong || too_high))) return {std::nullopt, i};
    code_point = (code_point << 6U) | (byte & 0x3FU);
  }
  if (code_point >= 0xD800 && code_point <= 0xDFFF) return {std::nullopt, length};
  return {code_point, length};
}

std::string excerpt(std::string_view text, std::size_t limit) {
  std::string shown;
  while (!text.empty() && shown.size() < limit) {
    const auto [code_point, length] = first_sequence(text);
    const bool printable =
        code_point && *code_point >= ' ' && (*code_point < 0x7F || *code_point > 0x9F);
    shown += printable ? text.substr(0, length) : replacement_character;
    text.remove_prefix(length);
  }
  if (!text.empty()) shown += "...";
  return shown;
}

}  // namespace topicgate::policy
