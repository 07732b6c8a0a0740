// On a cluster without diskless storage, a topic that opts out of it becomes tiered instead.
#pragma once

#include "interceptors/chain/interceptor.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/topic_names.h"
#include "interceptors/kafka/values.h"

namespace topicgate::policy {

class DisklessFallback final : public Interceptor {
 public:
  explicit DisklessFallback(const Options& options)
      : Interceptor({.name = "diskless.fallback",
                     .setting = "diskless.storage.system.enable",
                     .forced_key = keys::remote_storage,
                     .undone_by = keys::remote_copy_disable}),
        options_(options) {}

  [[nodiscard]] std::string_view disabled_by() const override {
    return options_.has_diskless_system() ? "diskless.storage.system.enable=true" : "";
  }

  [[nodiscard]] TopicMatch match_config(const TopicView& topic) const override {
    const bool opts_out = same_value(keys::diskless, topic.own(keys::diskless), "false");
    return opts_out ? matches() : no_match("the topic does not ask for diskless.enable=false");
  }

  [[nodiscard]] TopicMatch match_name(std::string_view name) const override {
    if (is_system_topic(name)) return no_match("it is a system topic");
    return matches("the topic asks for diskless.enable=false");
  }

  // There is no obstacle, because apply() removes the key that could conflict.
  [[nodiscard]] std::string obstacle(TopicDraft& /*topic*/) const override { return {}; }

  [[nodiscard]] std::optional<Refusal> apply(TopicDraft& topic) const override {
    topic.put(keys::diskless, std::nullopt, origin());
    return Interceptor::apply(topic);
  }

 private:
  const Options& options_;
};

}  // namespace topicgate::policy
