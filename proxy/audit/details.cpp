#include "proxy/audit/details.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "codec/summary.h"
#include "proxy/audit/record.h"
#include "proxy/audit/secrets.h"
#include "proxy/observe/json_line.h"

namespace topicgate {
namespace {

using Details = nlohmann::ordered_json;

// The names of a field's values, from 0 on. Null if it is not a numbered constant.
const std::vector<std::string_view>* constants_of(std::string_view field) {
  // clang-format off
  static const std::map<std::string_view, std::vector<std::string_view>> by_field{
    {"config_operation", {"set", "delete", "append", "subtract"}},
    {"election_type", {"preferred", "unclean"}},
    {"mechanism", {"unknown", "SCRAM-SHA-256", "SCRAM-SHA-512"}},
    {"operation", {"unknown", "any", "all", "read", "write", "create", "delete", "alter", "describe",
                   "cluster_action", "describe_configs", "alter_configs", "idempotent_write",
                   "create_tokens", "describe_tokens", "two_phase_commit"}},
    {"pattern_type", {"unknown", "any", "match", "literal", "prefixed"}},
    {"permission_type", {"unknown", "any", "deny", "allow"}},
    {"resource_type", {"unknown", "any", "topic", "group", "cluster", "transactional_id",
                       "delegation_token", "user"}},
  };
  // clang-format on
  const auto found = by_field.find(field);
  return found == by_field.end() ? nullptr : &found->second;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a message's layout, whatever the input
void make_readable(std::string_view field, Details& value) {
  if (value.is_structured()) {
    for (const auto& member : value.items()) make_readable(member.key(), member.value());
  } else if (value.is_string()) {
    auto& text = value.get_ref<std::string&>();
    if (text.size() > longest_client_text) text.resize(longest_client_text);
  } else if (const auto* names = constants_of(field); names != nullptr && value.is_number()) {
    if (const auto number = value.get<std::size_t>(); number < names->size()) {
      value = (*names)[number];
    }
  }
}

// A logger's key is the name of a class.
bool is_log_level(std::string_view value) {
  constexpr std::array levels{"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"};
  return std::ranges::find(levels, value) != levels.end();
}

template <class Config>
Details config_list(const std::vector<Config>& configs) {
  Details list = Details::array();
  for (const Config& config : configs) {
    Details& entry = list.emplace_back(Details{{"key", config.name}});
    if constexpr (requires { config.config_operation; }) {
      entry["config_operation"] = config.config_operation;
    }
    Details& value = entry["value"];
    if (!config.value) continue;
    const bool is_public = is_public_config(config.name) || is_log_level(*config.value);
    value = is_public ? std::string_view(*config.value) : hidden_text;
  }
  return list;
}

}  // namespace

std::string details_text(Details fields) {
  make_readable("", fields);
  return json_line(fields);
}

std::string details_of(const codec::AlterConfigsRequest::Resource& resource) {
  return details_text({{"configs", config_list(resource.configs)}});
}

std::string details_of(const codec::AlterPartitionReassignmentsRequest::Topic& topic) {
  Details partitions = Details::array();
  for (const auto& partition : topic.partitions) {
    partitions.push_back(
        {{"partition_index", partition.partition_index},
         {"replicas", partition.replicas ? Details(*partition.replicas) : Details()}});
  }
  return details_text({{"partitions", std::move(partitions)}});
}

std::string details_of(const codec::CreatePartitionsRequest::Topic& topic) {
  return details_text({{"count", topic.count}});
}

std::string details_of(const codec::CreateTopicsRequest::Topic& topic) {
  return details_text({{"num_partitions", topic.num_partitions},
                       {"replication_factor", topic.replication_factor},
                       {"configs", config_list(topic.configs)}});
}

std::string details_of(const codec::DeleteRecordsRequest::Topic& topic) {
  Details partitions = Details::array();
  for (const auto& partition : topic.partitions) {
    partitions.push_back(
        {{"partition_index", partition.partition_index}, {"offset", partition.offset}});
  }
  return details_text({{"partitions", std::move(partitions)}});
}

std::string details_of(const codec::DeleteTopicsRequest::Topic& topic) {
  const bool has_id = topic.topic_id != codec::Uuid{};
  return details_text({{"topic_id", has_id ? Details(codec::text_of(topic.topic_id)) : Details()}});
}

std::string details_of(const codec::UpdateFeaturesRequest::Update& update) {
  return details_text({{"max_version_level", update.max_version_level}});
}

}  // namespace topicgate
