#include "codec/summary.h"

#include <nlohmann/json.hpp>

#include <bit>

#include "codec/frame.h"
#include "codec/schemas.h"

namespace topicgate::codec {
namespace {

class SummaryReader {
 public:
  explicit SummaryReader(Reader& reader) : reader_(reader) {}

  Summary message(const std::vector<Field>& fields) {
    Summary summary = object(fields);
    if (!ok()) summary = nullptr;
    return summary;
  }

 private:
  [[nodiscard]] bool ok() const { return reader_.ok() && entries_ <= max_summary_entries; }

  template <class Value>
  Value next() {
    Value value{};
    reader_.fields(value);
    return value;
  }

  // NOLINTBEGIN(misc-no-recursion): as deep as the schema, whatever the input
  Summary object(const std::vector<Field>& fields) {
    Summary members = Summary::object();
    for (const Field& field : fields) {
      if (!field.versions.contains(reader_.version())) continue;
      Summary member = value(field);
      if (!member.is_discarded()) members[field.name] = std::move(member);
    }
    reader_.skip_tags();
    return members;
  }

  Summary list(const Field& field) {
    const std::optional<std::size_t> size = reader_.nullable_list_size();
    if (!size) return nullptr;
    entries_ += *size;
    Summary entries = Summary::array();
    while (entries.size() < *size && ok()) {
      entries.push_back(field.type == Field::Type::structs ? object(field.members)
                                                           : value(field.members.front()));
    }
    return entries;
  }

  Summary value(const Field& field) {
    using enum Field::Type;
    switch (field.type) {
      case boolean:
        return next<bool>();
      case int8:
        return next<std::int8_t>();
      case int16:
        return next<std::int16_t>();
      case int32:
        return next<std::int32_t>();
      case int64:
        return next<std::int64_t>();
      case float64:
        return std::bit_cast<double>(next<std::int64_t>());
      case uuid:
        return text_of(next<Uuid>());
      case string:
        if (const auto text = reader_.string_view()) return *text;
        return nullptr;
      case values:
      case structs:
        return list(field);
      case skipped_string:
        reader_.skip_string();
        break;
      case skipped_bytes:
        reader_.skip(reader_.list_size());
        break;
    }
    return Summary::value_t::discarded;
  }
  // NOLINTEND(misc-no-recursion)

  Reader& reader_;
  std::size_t entries_ = 0;
};

Summary summarize(ByteView frame, Reader reader, std::vector<Field> Schema::* direction) {
  const Schema* schema = schema_of(reader.api());
  if (schema == nullptr || !is_whole_frame(frame) || !has_layout(reader.api(), reader.version())) {
    return nullptr;
  }
  return SummaryReader(reader).message(schema->*direction);
}

}  // namespace

Summary summarize_request(ByteView frame) {
  RequestHeader header;
  return summarize(frame, open_request(frame, header), &Schema::request);
}

Summary summarize_response(ByteView frame, Api api, std::int16_t version) {
  ResponseHeader header;
  return summarize(frame, open_response(frame, {api, version}, header), &Schema::response);
}

bool is_commit_of_member(ByteView frame) {
  RequestHeader header;
  Reader reader = open_request(frame, header);
  std::int32_t generation = -1;
  reader.skip_string();
  reader.since(1, generation);
  return generation >= 0;
}

std::string text_of(const Uuid& id) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string text;
  for (std::size_t bit = 0; bit < 8 * id.size(); bit += 6) {
    const std::size_t at = bit / 8;
    const unsigned pair = (id[at] * 256U) + (at + 1 < id.size() ? id[at + 1] : 0U);
    text += digits[(pair >> (10 - (bit % 8))) % digits.size()];
  }
  return text;
}

}  // namespace topicgate::codec
