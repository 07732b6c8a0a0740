// Reads a message of schemas.h into JSON, under Kafka's field names and without its credentials.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

#include "codec/api.h"
#include "codec/bytes.h"

namespace topicgate::codec {

using Summary = nlohmann::ordered_json;

// Of all lists in one message. A controller takes 10,000 changes in one request.
constexpr std::size_t max_summary_entries = 30'000;

// Each gives null if the frame is malformed, has too many entries or has no schema in its version.
[[nodiscard]] Summary summarize_request(ByteView frame);
[[nodiscard]] Summary summarize_response(ByteView frame, Api api, std::int16_t version);

// Whether an OffsetCommit comes from a member of its group, and not from a tool that moves the
// group. It reads only the first fields. False if they cannot be read.
[[nodiscard]] bool is_commit_of_member(ByteView frame);

// As Kafka prints it: URL-safe Base64 without padding.
[[nodiscard]] std::string text_of(const Uuid& id);

}  // namespace topicgate::codec
