#include "conf/file.h"

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "conf/load.h"

namespace topicgate::conf {

std::string read_file(const std::string& path, std::string_view name) {
  std::string text;
  std::ifstream file(path, std::ios::binary);
  for (char c = 0; text.size() <= max_file_bytes && file.get(c);) text += c;

  if (text.size() > max_file_bytes) {
    throw SettingsError(fmt::format("{}: larger than the limit of {} bytes", name, max_file_bytes));
  }
  if (!file.eof()) {
    throw SettingsError(
        fmt::format("{}: cannot be read: {}", name, std::generic_category().message(errno)));
  }
  return text;
}

std::string read_text_file(const std::string& path, std::string_view name) {
  std::string text = read_file(path, name);
  if (text.find('\0') != std::string::npos) {
    throw SettingsError(fmt::format("{}: is UTF-16 or binary; save it as UTF-8 text", name));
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
