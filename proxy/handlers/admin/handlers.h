// The handlers of admin requests.
#pragma once

#include <string_view>

#include "proxy/session/exchange.h"

namespace topicgate {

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

[[nodiscard]] Handler choose_for_describe_configs(const SessionState& state,
                                                  const RequestHead& head);

void report_unjudged(SessionState& state, const RequestHead& head, std::string_view cause);

}  // namespace topicgate
