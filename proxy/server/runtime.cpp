#include "proxy/server/runtime.h"

namespace topicgate {

Runtime load_runtime(conf::Settings settings) {
  const auto shared = std::make_shared<const conf::Settings>(std::move(settings));
  return {shared, load_tls(*shared), std::make_shared<const Identities>(load_identities(*shared))};
}

}  // namespace topicgate
