#include "proxy/credentials/identities.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "conf/file.h"
#include "conf/load.h"
#include "conf/text.h"
#include "proxy/tls/subject.h"

namespace topicgate {
namespace {

namespace fs = std::filesystem;

// Kubernetes keeps its own folders, such as ..data, beside the mounted ones.
std::set<fs::path> identity_folders(const conf::Settings& settings, std::error_code& error) {
  std::set<fs::path> folders;
  if (settings.login.mode != conf::LoginMode::mapped) return folders;
  for (fs::directory_iterator entry(settings.login.identities_folder, error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    std::error_code dangling;
    if (!entry->path().filename().string().starts_with("..") && entry->is_directory(dangling)) {
      folders.insert(entry->path());
    }
  }
  return folders;
}

// A client must never become the anonymous user, or topicgate's own, because a file is unusable.
Identity load_identity(const fs::path& folder, const conf::Settings& settings) {
  const bool has_certificate = fs::exists(folder / "user.crt");
  Identity identity;
  if (has_certificate && settings.upstream.tls) {
    identity.key_pair =
        read_key_pair({"user.crt", folder / "user.crt"}, {"user.key", folder / "user.key"});
    identity.owner = subject_as_java(identity.key_pair->chain.front().get());
    if (!settings.upstream.sasl) return identity;
  }
  if (!fs::exists(folder / "password")) {
    throw LoginError(has_certificate ? "a certificate alone needs upstream.security.protocol=SSL"
                                     : "it holds neither user.crt nor password");
  }
  if (!settings.login.takes_password()) {
    throw LoginError("a password needs upstream.sasl.mechanism to be PLAIN or SCRAM");
  }
  identity.owner = folder.filename();
  identity.credential = std::make_shared<const Credential>(Credential::of_password(
      identity.owner, conf::read_secret_file(folder / "password", "password")));
  return identity;
}

}  // namespace

Identities load_identities(const conf::Settings& settings) {
  std::error_code error;
  const std::set<fs::path> folders = identity_folders(settings, error);
  if (error) {
    throw conf::SettingsError(fmt::format("upstream.identities.location: cannot list {}: {}",
                                          conf::printable(settings.login.identities_folder),
                                          error.message()));
  }
  Identities identities;
  for (const fs::path& folder : folders) {
    try {
      identities.by_name.emplace(folder.filename(), load_identity(folder, settings));
    } catch (const std::runtime_error& problem) {
      identities.problems.push_back(fmt::format("the identity in {} cannot be used: {}",
                                                conf::printable(folder.string()), problem.what()));
    }
  }
  return identities;
}

std::vector<std::string> identity_files(const conf::Settings& settings) {
  std::error_code error;  // the reload reports it
  std::vector<std::string> files;
  for (const fs::path& folder : identity_folders(settings, error)) {
    for (const char* name : {"user.crt", "user.key", "password"}) files.push_back(folder / name);
  }
  return files;
}

}  // namespace topicgate
