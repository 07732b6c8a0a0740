#include "conf/file.h"

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "conf/load.h"

namespace topicgate::conf {
namespace {

SettingsError file_error(std::string_view name, std::string_view cause) {
  return SettingsError{fmt::format("{}{}{}", name, name.empty() ? "" : ": ", cause)};
}

}  // namespace

std::string read_file(const std::string& path, std::string_view name, std::size_t most_bytes) {
  std::string text;
  std::ifstream file(path, std::ios::binary);
  for (char c = 0; text.size() <= most_bytes && file.get(c);) text += c;

  if (text.size() > most_bytes) {
    throw file_error(name, fmt::format("larger than the limit of {} bytes", most_bytes));
  }
  if (!file.eof()) {
    throw file_error(name, "cannot be read: " + std::generic_category().message(errno));
  }
  return text;
}

std::string read_text_file(const std::string& path, std::string_view name, std::size_t most_bytes) {
  std::string text = read_file(path, name, most_bytes);
  if (text.find('\0') != std::string::npos) {
    throw file_error(name, "is UTF-16 or binary; save it as UTF-8 text");
  }
  return text;
}

std::string read_secret_file(const std::string& path, std::string_view setting) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string secret = read_text_file(path, setting);
  if (secret.starts_with(byte_order_mark)) secret.erase(0, byte_order_mark.size());
  secret.erase(secret.find_last_not_of("\r\n") + 1);
  if (secret.empty()) throw SettingsError(fmt::format("{}: the file is empty", setting));
  return secret;
}

bool is_same_file(const std::string& first, const std::string& second) {
  namespace fs = std::filesystem;
  if (first.empty() || second.empty()) return false;
  return fs::weakly_canonical(fs::absolute(first)) == fs::weakly_canonical(fs::absolute(second));
}

}  // namespace topicgate::conf
