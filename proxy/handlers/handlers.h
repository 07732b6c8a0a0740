// The requests that are collected and decoded. apis.cpp says which API each handler gets.
#pragma once

#include "proxy/session/exchange.h"

namespace topicgate {

// Each gives null where the request may pass under the session's settings.
[[nodiscard]] Handler choose_for_metadata(const SessionState& state, const RequestHead& head);
[[nodiscard]] Handler choose_for_find_coordinator(const SessionState& state,
                                                  const RequestHead& head);
[[nodiscard]] Handler choose_for_describe_configs(const SessionState& state,
                                                  const RequestHead& head);
[[nodiscard]] Handler choose_for_streams_heartbeat(const SessionState& state,
                                                   const RequestHead& head);
[[nodiscard]] Handler choose_for_api_versions(const SessionState& state, const RequestHead& head);
[[nodiscard]] Handler choose_for_sasl(const SessionState& state, const RequestHead& head);
// Its handler ends the connection unless that leads to the broker that the client dialled.
[[nodiscard]] Handler choose_broker_confirmation(const SessionState& state,
                                                 const RequestHead& head);

Task<> judge_create_topics(Exchange& exchange);
Task<> judge_alter_configs(Exchange& exchange);
Task<> judge_create_partitions(Exchange& exchange);
Task<> judge_reassignments(Exchange& exchange);
Task<> judge_delete_topics(Exchange& exchange);
Task<> judge_delete_records(Exchange& exchange);
Task<> judge_update_features(Exchange& exchange);

Task<> record_request(Exchange& exchange);
Task<> record_offset_commit(Exchange& exchange);

Task<> refuse_envelope(Exchange& exchange);

void report_unjudged(SessionState& state, const RequestHead& head, std::string_view cause);

Task<> refuse_api_versions(Exchange& exchange);
Task<> refuse_under_lent_login(Exchange& exchange);
Task<> relay_bare_token(Exchange& exchange);
}  // namespace topicgate
