// The handlers of requests that make a broker create topics by itself.
#pragma once

#include "proxy/session/exchange.h"

namespace topicgate {

[[nodiscard]] Handler choose_for_metadata(const SessionState& state, const RequestHead& head);
[[nodiscard]] Handler choose_for_streams_heartbeat(const SessionState& state,
                                                   const RequestHead& head);

}  // namespace topicgate
