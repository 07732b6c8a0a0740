#include "proxy/cli/test/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "conf/file.h"
#include "conf/load.h"
#include "conf/text.h"
#include "proxy/cli/manifests/yaml.h"

namespace topicgate::cli {
namespace {

namespace fs = std::filesystem;

class SuiteReader {
 public:
  Suite run(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      if (path == "-") {
        read_file("/dev/stdin", "stdin");
      } else {
        read_path(path);
      }
    }
    return std::move(suite_);
  }

 private:
  // Links are followed, and what they lead to is read once.
  void read_path(const fs::path& path) {
    std::error_code missing;  // which reading the file will tell
    const fs::path real = fs::canonical(path, missing);
    if (!missing && !seen_.insert(real).second) return;
    if (fs::is_directory(real)) {
      read_folder(path);
    } else {
      read_file(path, path);
    }
  }

  void read_folder(const fs::path& folder) {
    std::vector<fs::path> entries;
    try {
      for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string ending = conf::lower_case(entry.path().extension().native());
        const bool is_hidden = entry.path().filename().native().starts_with('.');
        std::error_code broken_link;
        if (!is_hidden &&
            (ending == ".yaml" || ending == ".yml" || entry.is_directory(broken_link)))
          entries.push_back(entry.path());
      }
    } catch (const fs::filesystem_error& error) {
      suite_.manifest.errors.push_back(
          {{add_file(folder)}, "cannot be read: " + error.code().message()});
    }
    std::ranges::sort(entries);
    for (const fs::path& entry : entries) read_path(entry);
  }

  void read_file(const std::string& path, const std::string& name) {
    const std::size_t file = add_file(name);
    try {
      read_manifest(conf::read_text_file(path, "", yaml::max_file_bytes), file, suite_.manifest);
    } catch (const conf::SettingsError& error) {
      suite_.manifest.errors.push_back({{file}, error.what()});
    }
  }

  std::size_t add_file(const std::string& name) {
    suite_.files.push_back(name);
    return suite_.files.size() - 1;
  }

  Suite suite_;
  std::set<fs::path> seen_;
};

}  // namespace

std::string Suite::where(Place place) const {
  return place.line == 0 ? files.at(place.file)
                         : fmt::format("{}:{}", files.at(place.file), place.line);
}

Suite read_suite(const std::vector<std::string>& paths) { return SuiteReader().run(paths); }

}  // namespace topicgate::cli
