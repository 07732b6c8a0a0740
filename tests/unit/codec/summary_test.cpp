// The messages that are only recorded, against the frames that Kafka's own classes encoded.
#include "codec/summary.h"

#include <nlohmann/json.hpp>

#include "codec/frame.h"
#include "tests/unit/codec/support.h"

namespace topicgate::codec::testing {
namespace {

Uuid uuid_of(const std::string& hex) {
  Uuid id;
  std::ranges::copy(from_hex(hex), id.begin());
  return id;
}

// What Kafka put in, less what a summary must never hold.
nlohmann::json without_secrets(nlohmann::json fields) {
  if (fields.is_object()) {
    for (const char* name :
         {"tags", "hmac", "token_id", "salt", "salted_password", "committed_metadata"}) {
      fields.erase(name);
    }
    if (fields.contains("topic_id")) fields["topic_id"] = text_of(uuid_of(fields["topic_id"]));
  }
  if (fields.is_structured()) {
    for (auto& member : fields) member = without_secrets(member);
  }
  return fields;
}

Summary summary_of(const std::string& kind, const Vector& vector, ByteView frame) {
  return kind == "summarized_request" ? summarize_request(frame)
                                      : summarize_response(frame, vector.api, vector.version);
}

TEST_CASE("a summary has the values that Kafka put in, but no credential, and needs every byte") {
  for (const std::string kind : {"summarized_request", "summarized_response"}) {
    for (const Vector& vector : vectors(kind)) {
      INFO(kind, " ", vector.label);
      CHECK(nlohmann::json(summary_of(kind, vector, vector.frame)).dump() ==
            without_secrets(vector.line->at("fields")).dump());
      for (std::size_t size = size_prefix_bytes; size < vector.frame.size(); ++size) {
        REQUIRE(summary_of(kind, vector, resized(vector.frame, size)).is_null());
      }
    }
  }
}

TEST_CASE("a version that has no schema has no summary") {
  for (const Vector& vector : vectors("summarized_request")) {
    Bytes newer = vector.frame;
    newer[7] = 99;
    CHECK(summarize_request(newer).is_null());
  }
}

TEST_CASE("a summary has a limit on its entries") {
  const auto groups = [](std::size_t count) {
    Writer writer = begin_request({Api::delete_groups, 0});
    writer.fields(std::vector<std::string>(count));
    return summarize_request(end_frame(std::move(writer)));
  };
  CHECK(groups(max_summary_entries).at("groups_names").size() == max_summary_entries);
  CHECK(groups(max_summary_entries + 1).is_null());
}

TEST_CASE("a commit is a member's if it has a generation") {
  for (const Vector& vector : vectors("summarized_request")) {
    if (vector.api != Api::offset_commit) continue;
    INFO(vector.label);
    CHECK(is_commit_of_member(vector.frame) == (vector.version > 0));
  }
  CHECK_FALSE(is_commit_of_member(frame_of("0008 0002 00000007 ffff 0001 67 ffffffff")));
}

TEST_CASE("an id is printed as Kafka prints it") {
  CHECK(text_of(uuid_of("00000000000000000000000000000001")) == "AAAAAAAAAAAAAAAAAAAAAQ");
  CHECK(text_of(uuid_of("fbefbeffffff00108310518720928bff")) == "----____ABCDEFGHIJKL_w");
}

}  // namespace
}  // namespace topicgate::codec::testing
