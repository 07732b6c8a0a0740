#include "proxy/handlers/apis.h"

#include "proxy/handlers/handlers.h"

namespace topicgate {
namespace {

template <Handler handler>
Handler always(const SessionState&, const RequestHead&) {
  return handler;
}

constexpr ApiRow judged_by(codec::Api api, decltype(ApiRow::choose) choose) {
  return {.api = api, .choose = choose, .judged = true};
}

}  // namespace

const ApiTable& handled_apis() {
  using enum codec::Api;
  using enum ReplyTreatment;
  static const ApiTable table(
      {
          {produce, nullptr, check_tail},
          {fetch, nullptr, walk_to_tail},
          {.api = metadata,
           .choose = choose_for_metadata,
           .reply = rewrite_head,
           .judged = true,
           .takes_zone = true},
          {find_coordinator, choose_for_find_coordinator, rewrite_whole},
          {sasl_handshake, always<relay_sasl_handshake>},
          {api_versions, choose_for_api_versions, limit_versions},
          judged_by(create_topics, always<judge_create_topics>),
          {.api = describe_configs,
           .choose = choose_for_describe_configs,
           .must_be_readable = false},
          judged_by(alter_configs, always<judge_alter_configs>),
          {sasl_authenticate, always<relay_sasl_authenticate>},
          judged_by(create_partitions, always<judge_create_partitions>),
          judged_by(incremental_alter_configs, always<judge_alter_configs>),
          judged_by(alter_partition_reassignments, always<judge_reassignments>),
          {.api = envelope,
           .choose = always<refuse_envelope>,
           .must_be_readable = false,
           .judged = true},
          {describe_cluster, nullptr, rewrite_whole},
          {.api = describe_topic_partitions, .must_be_readable = false, .takes_zone = true},
          {share_fetch, nullptr, walk_to_tail},
          {share_acknowledge, nullptr, check_tail},
          judged_by(streams_group_heartbeat, choose_for_streams_heartbeat),
      },
      {.bare_sasl_token = relay_bare_token,
       .unreadable_api_versions = refuse_api_versions,
       .report_unjudged = report_unjudged,
       .before_request = choose_broker_confirmation});
  return table;
}

}  // namespace topicgate
