#include "proxy/server/serve.h"

#include <unistd.h>

#include <csignal>

#include "proxy/server/resources.h"
#include "proxy/server/server.h"

namespace topicgate {

int serve(const conf::Sources& sources, conf::Settings settings, std::string_view version) {
  configure_allocator();
  // splice(2) has no MSG_NOSIGNAL.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  const Runtime runtime = load_runtime(std::move(settings));

  Log log(runtime.settings->log, STDERR_FILENO);
  for (const std::string& warning : runtime.settings->warnings) log.warn(warning);
  for (const std::string& problem : runtime.identities->problems) log.warn(problem);
  try {
    Server server(sources, runtime, version, log);
    server.run();
  } catch (const std::exception& error) {
    log.error(error.what());
    return 1;
  }
  return 0;
}

}  // namespace topicgate
