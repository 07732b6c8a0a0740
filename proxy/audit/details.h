// What an item of a judged request asks for, as the `details` of its audit record.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "codec/messages/alter_configs.h"
#include "codec/messages/alter_partition_reassignments.h"
#include "codec/messages/create_partitions.h"
#include "codec/messages/create_topics.h"
#include "codec/messages/delete_records.h"
#include "codec/messages/delete_topics.h"
#include "codec/messages/update_features.h"

namespace topicgate {

// Each gives the text of a JSON object, with secrets masked and long texts cut.
[[nodiscard]] std::string details_of(const codec::AlterConfigsRequest::Resource& resource);
[[nodiscard]] std::string details_of(const codec::AlterPartitionReassignmentsRequest::Topic& topic);
[[nodiscard]] std::string details_of(const codec::CreatePartitionsRequest::Topic& topic);
[[nodiscard]] std::string details_of(const codec::CreateTopicsRequest::Topic& topic);
[[nodiscard]] std::string details_of(const codec::DeleteRecordsRequest::Topic& topic);
[[nodiscard]] std::string details_of(const codec::DeleteTopicsRequest::Topic& topic);
[[nodiscard]] std::string details_of(const codec::UpdateFeaturesRequest::Update& update);

// For fields that hold no secret. Kafka's numbered constants become their names.
[[nodiscard]] std::string details_text(nlohmann::ordered_json fields);

}  // namespace topicgate
