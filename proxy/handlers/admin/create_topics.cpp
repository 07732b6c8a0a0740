
#include "codec/messages/create_topics.h"

#include "proxy/handlers/admin/handlers.h"
#include "proxy/handlers/admin/item_request.h"
#include "proxy/handlers/services/services.h"

namespace topicgate {
namespace {

struct NewTopics : TopicItems {
  using Request = codec::CreateTopicsRequest;
  using Reply = codec::CreateTopicsResponse;

  static auto& items(Request& request) { return request.topics; }
  static auto& results(Reply& reply) { return reply.topics; }

  static policy::NewTopic to_policy(const Request::Topic& topic, codec::Api) {
    policy::NewTopic item{topic.name, topic.num_partitions, topic.replication_factor,
                          replica_counts(topic.assignments)};
    for (const auto& config : topic.configs) item.configs.push_back({config.name, config.value});
    return item;
  }

  static void apply(const policy::Decision& decision, Request::Topic& topic) {
    topic.num_partitions = decision.partitions;
    topic.replication_factor = static_cast<std::int16_t>(decision.replication_factor);
    replace_configs(topic.configs, decision);
  }

  // The broker has answered, so the caller has logged in.
  static void on_settled(const Verdict& verdict, HandlerServices& services) {
    if (verdict.refused()) {
      services.refused_names.add(verdict.name, std::chrono::steady_clock::now());
    } else if (verdict.answer && verdict.answer->error_code == codec::error::none) {
      services.refused_names.remove(verdict.name);
    }
  }

  static Reply::Result refuse(const Request::Topic& topic, std::int16_t code,
                              const std::string& text) {
    return {.name = topic.name, .error_code = code, .error_message = text};
  }
};

}  // namespace

Task<> judge_create_topics(Exchange& exchange) { return judge_items<NewTopics>(exchange); }

}  // namespace topicgate
