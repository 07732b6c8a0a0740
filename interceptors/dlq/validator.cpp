#include "interceptors/dlq/validator.h"

#include "interceptors/core/cluster.h"
#include "interceptors/dlq/delivery.h"
#include "interceptors/dlq/dlq_keys.h"
#include "interceptors/kafka/errors.h"
#include "interceptors/kafka/values.h"
#include "interceptors/text.h"

namespace topicgate::policy {
namespace {

constexpr std::string_view dlq_source = "dlq";

void refuse_entry(std::string_view key, std::string_view value, std::string_view fault,
                  DecisionBuilder& builder) {
  builder.refuse(dlq_source, {error::invalid_config, fmt::format("Invalid value '{}' for {}: {}.",
                                                                 excerpt(value), key, fault)});
}

// Kafka's default stands in where no source has the value. Empty if the item has been put off or
// refused.
template <typename Value>
std::optional<Value> dlq_setting(std::optional<Value> Profile::* fact, const Value& by_default,
                                 DecisionBuilder& builder) {
  if (const auto& stated = builder.options().stated_profile.*fact; stated.has_value())
    return stated;
  const Fact* cluster = look_up_cluster(builder);
  if (builder.waiting()) return std::nullopt;
  auto known = known_profile(builder.options(), builder.inquiry()).*fact;
  if (known.has_value()) return known;
  if (cluster == nullptr || cluster->error_code == 0 ||
      cluster->error_code == error::cluster_authorization_failed ||
      cluster->error_code == error::unsupported_version) {
    return by_default;
  }
  builder.refuse(dlq_source, failed_lookup({Need::Kind::cluster_configs}, *cluster));
  return std::nullopt;
}

std::optional<bool> auto_create_setting(DecisionBuilder& builder) {
  return dlq_setting(&Profile::dlq_auto_create, false, builder);
}

void judge_missing_prefix(std::string_view name, std::string_view fault, DecisionBuilder& builder) {
  const auto auto_create = auto_create_setting(builder);
  if (!auto_create.has_value()) return;
  if (*auto_create) {
    refuse_entry(keys::dlq_topic_name, name,
                 fmt::format("{}, as it must while {} is true", fault, keys::dlq_auto_create),
                 builder);
  } else {
    builder.warn(
        fmt::format("{}={}: {}, so Kafka would lose the dead letters. dlq.validation=strict "
                    "refuses this.",
                    keys::dlq_topic_name, name, fault));
  }
}

void refuse_lossy(std::string_view name, std::string_view fault, DecisionBuilder& builder) {
  refuse_entry(
      keys::dlq_topic_name, name,
      fmt::format("{}, so Kafka would lose the dead letters (dlq.validation=strict)", fault),
      builder);
}

void judge_dlq_topic(std::string_view name, DecisionBuilder& builder) {
  const Need need{Need::Kind::topic_configs, std::string(name)};
  const Fact* topic = builder.fact(need);
  if (topic == nullptr || builder.waiting()) return;

  const bool missing = topic->error_code == error::unknown_topic;
  if (topic->error_code != 0 && !missing) {
    builder.refuse(dlq_source, failed_lookup(need, *topic));
    return;
  }
  const std::optional<bool> auto_create = missing ? auto_create_setting(builder) : false;
  if (!auto_create.has_value()) return;
  if (const std::string fault = dlq_topic_fault(*topic, *auto_create); !fault.empty()) {
    refuse_lossy(name, fault, builder);
  }
}

// For a name that is legal.
void judge_destination(std::string_view name, DecisionBuilder& builder) {
  const Options& options = builder.options();
  const auto prefix = dlq_setting(&Profile::dlq_prefix, std::string(default_dlq_prefix), builder);
  const std::string fault = prefix ? missing_prefix_fault(name, trim(*prefix)) : "";
  if (options.dlq_level == DlqLevel::basic) {
    if (!fault.empty()) judge_missing_prefix(name, fault, builder);
  } else if (!fault.empty()) {
    refuse_lossy(name, fault, builder);
  } else {
    judge_dlq_topic(name, builder);
  }
}

}  // namespace

void validate_dlq(ResourceKind kind, std::string_view name, const std::vector<ConfigEntry>& entries,
                  DecisionBuilder& builder) {
  if (builder.skips(dlq_source)) return;
  if (builder.options().dlq_level == DlqLevel::off) {
    builder.step(dlq_source, false, "dlq.validation=off");
    return;
  }

  bool has_dlq_key = false;
  std::string destination;
  for (const ConfigEntry& entry : entries) {
    if (!is_dlq_key(entry.key)) continue;
    has_dlq_key = true;
    const std::string value = entry.value.value_or("");
    if (const std::string fault = dlq_entry_fault(kind, name, entry); !fault.empty()) {
      refuse_entry(entry.key, value, fault, builder);
      return;
    }
    if (entry.key == keys::dlq_topic_name && entry.operation == Operation::set) {
      destination = trim(value);
    }
  }
  if (!destination.empty()) judge_destination(destination, builder);
  if (builder.done()) return;
  builder.step(dlq_source, has_dlq_key, "{}",
               has_dlq_key ? "the DLQ settings are valid" : "the item has no DLQ setting");
}

}  // namespace topicgate::policy
