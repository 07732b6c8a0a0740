#include "interceptors/core/topic_draft.h"

#include <algorithm>

#include "interceptors/kafka/values.h"

namespace topicgate::policy {

TopicDraft::Text TopicDraft::own(std::string_view key, Moment moment) {
  if (moment == Moment::before) return stored(key);
  const Change* edit = edit_of(key);
  return edit != nullptr ? Text(edit->new_value) : asked(key);
}

std::optional<std::string> TopicDraft::value(std::string_view key, Moment moment, LookUp look_up) {
  if (const Text text = own(key, moment)) return std::string(*text);
  if (moment == Moment::before && !has_description()) return std::nullopt;
  return inherited(key, look_up);
}

std::optional<std::int64_t> TopicDraft::count(std::string_view key, Moment moment) {
  if (!is_new()) return existing_count(key, moment == Moment::after);
  const auto fixed = fixed_counts(key);
  if (fixed.empty()) return parse_integer(value(key).value_or(""));
  return std::ranges::min(fixed, {}, &FixedCount::count).count;
}

bool TopicDraft::changes(std::string_view key) {
  if (!touches(key)) return false;
  return is_new() || description() == nullptr || !same_value(key, stored(key), own(key));
}

void TopicDraft::put(std::string_view key, Text value, const Origin& origin) {
  if (same_value(key, own(key), value)) return;
  write(key, same_value(key, asked(key), value) ? asked(key) : value, origin);
}

void TopicDraft::respell(std::string_view key, std::string_view text, const Origin& origin) {
  if (own(key) != text) write(key, text, origin);
}

void TopicDraft::write(std::string_view key, Text value, const Origin& origin) {
  if (std::ranges::count(builder().inquiry().fixed_keys, key) > 0) return;
  Change edit{.key = std::string(key),
              .old_value = std::optional<std::string>(asked(key)),
              .new_value = std::optional<std::string>(value),
              .setting = origin.setting,
              .source = origin.source};
  std::erase_if(edits_, [&](const Change& earlier) { return earlier.key == edit.key; });
  if (edit.old_value != edit.new_value) edits_.push_back(std::move(edit));
}

const Change* TopicDraft::edit_of(std::string_view key) const {
  const auto found =
      std::ranges::find_if(edits_, [key](const Change& edit) { return edit.key == key; });
  return found == edits_.end() ? nullptr : &*found;
}

bool TopicDraft::drops_a_key() const {
  return std::ranges::any_of(edits_, [](const Change& edit) { return !edit.new_value; });
}

const Forced* TopicDraft::forced(std::string_view key) const {
  const auto found = forced_.find(key);
  return found == forced_.end() ? nullptr : &found->second;
}

}  // namespace topicgate::policy
