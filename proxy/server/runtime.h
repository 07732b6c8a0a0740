#pragma once

#include <memory>

#include "conf/settings.h"
#include "proxy/credentials/identities.h"
#include "proxy/tls/context.h"

namespace topicgate {

// All that a reload replaces, as one immutable value.
struct Runtime {
  std::shared_ptr<const conf::Settings> settings;
  TlsContexts tls;
  std::shared_ptr<const Identities> identities;
};

// Reads the files that the settings name. Throws conf::SettingsError.
[[nodiscard]] Runtime load_runtime(conf::Settings settings);

}  // namespace topicgate
