// A request for one topic on its way through the policy, with a record of who changed what.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interceptors/core/topic_request.h"

namespace topicgate::policy {

struct Origin {
  std::string source;   // for Decision::decided_by
  std::string setting;  // for Change::setting
};

[[nodiscard]] inline Origin origin_of(const Change& edit) { return {edit.source, edit.setting}; }

// For an edit that only makes sure that the broker reads a value as the policy did.
[[nodiscard]] inline Origin normalization() { return {"normalization", "normalization"}; }

// A value that a rule or an interceptor forces, even if the client had already asked for it.
struct Forced {
  std::string_view value;
  Origin origin;
};

// The topic as it is now, or as the request and the policy would leave it.
enum class Moment : std::uint8_t { before, after };

class TopicDraft : public TopicRequest {
 public:
  using TopicRequest::TopicRequest;

  // What the topic sets itself. The text is valid until the next edit.
  Text own(std::string_view key, Moment moment = Moment::after);
  // Its own value, or else the one that it inherits.
  std::optional<std::string> value(std::string_view key, Moment moment = Moment::after,
                                   LookUp look_up = LookUp::if_needed);

  // The number of partitions, or the lowest number of replicas. Empty if it is not known.
  std::optional<std::int64_t> count(std::string_view key, Moment moment);

  // Whether the request or the policy may give `key` another value. It needs no fact.
  [[nodiscard]] bool touches(std::string_view key) const {
    return concerns(key) || edit_of(key) != nullptr;
  }
  // Whether they really give it another value. This may need a look-up.
  bool changes(std::string_view key);

  // Sets `key`, or removes it if `value` is empty. Another spelling of the current value is no
  // change.
  void put(std::string_view key, Text value, const Origin& origin);
  // Sends exactly `text`, which spells the value that `key` has.
  void respell(std::string_view key, std::string_view text, const Origin& origin);
  [[nodiscard]] const Change* edit_of(std::string_view key) const;
  // The net effect, one edit per key: a key that is back at what was asked for has none.
  [[nodiscard]] const std::vector<Change>& edits() const { return edits_; }
  [[nodiscard]] bool drops_a_key() const;

  // A later call for the same key replaces an earlier one.
  void note_forced(std::string_view key, Forced forced) { forced_[key] = std::move(forced); }
  [[nodiscard]] const Forced* forced(std::string_view key) const;

 private:
  void write(std::string_view key, Text value, const Origin& origin);

  std::vector<Change> edits_;  // few: only the operator's settings add to it
  std::map<std::string_view, Forced> forced_;
};

}  // namespace topicgate::policy
