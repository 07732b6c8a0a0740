// Audit topics carry the broker's clock, so a producer cannot backdate a record.
#pragma once

#include "interceptors/chain/interceptor.h"

namespace topicgate::policy {

class AuditTimestampForce final : public Interceptor {
 public:
  explicit AuditTimestampForce(bool enabled)
      : Interceptor({.name = "audit.timestamp.force",
                     .setting = "audit.timestamp.force.enable",
                     .forced_key = "message.timestamp.type",
                     .forced_value = "LogAppendTime"}),
        enabled_(enabled) {}

  [[nodiscard]] std::string_view disabled_by() const override {
    return enabled_ ? "" : "audit.timestamp.force.enable=false";
  }

  [[nodiscard]] TopicMatch match_config(const TopicView& topic) const override {
    return topic.compacted() ? no_match("the topic is compacted") : matches();
  }

  [[nodiscard]] TopicMatch match_name(std::string_view name) const override {
    return name.starts_with("audit.") ? matches("the name starts with audit.")
                                      : no_match("the name does not start with audit.");
  }

 private:
  bool enabled_;
};

}  // namespace topicgate::policy
