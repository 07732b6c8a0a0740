// The handlers of requests that tell a client where to connect and which versions to use.
#pragma once

#include "proxy/session/exchange.h"

namespace topicgate {

[[nodiscard]] Handler choose_for_find_coordinator(const SessionState& state,
                                                  const RequestHead& head);

Task<> refuse_api_versions(Exchange& exchange);

}  // namespace topicgate
