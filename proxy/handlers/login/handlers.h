// The handlers of the requests that start a connection and log it in.
#pragma once

#include "proxy/session/exchange.h"

namespace topicgate {

[[nodiscard]] Handler choose_for_api_versions(const SessionState& state, const RequestHead& head);
[[nodiscard]] Handler choose_for_sasl(const SessionState& state, const RequestHead& head);
// Its handler closes the connection unless it leads to the broker that the client dialled.
[[nodiscard]] Handler choose_broker_confirmation(const SessionState& state,
                                                 const RequestHead& head);

Task<> refuse_under_lent_login(Exchange& exchange);
Task<> relay_bare_token(Exchange& exchange);

}  // namespace topicgate
