#include "interceptors/core/topic_draft.h"

#include <algorithm>

#include "interceptors/kafka/values.h"

namespace topicgate::policy {

TopicDraft::Text TopicDraft::own(std::string_view key, Moment moment) {
  if (moment == Moment::before) return stored(key);
  const Edit* edit = edit_of(key);
  return edit != nullptr ? Text(edit->change.new_value) : asked(key);
}

std::optional<std::string> TopicDraft::value(std::string_view key, Moment moment, LookUp look_up) {
  if (const Text text = own(key, moment)) return std::string(*text);
  if (moment == Moment::before && !has_description()) return std::nullopt;
  return inherited(key, look_up);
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
  Edit edit{{.key = std::string(key),
             .old_value = std::optional<std::string>(asked(key)),
             .new_value = std::optional<std::string>(value),
             .setting = origin.setting},
            origin.source};
  const Change& change = edit.change;
  std::erase_if(edits_, [&](const Edit& earlier) { return earlier.change.key == change.key; });
  if (change.old_value != change.new_value) edits_.push_back(std::move(edit));
}

const Edit* TopicDraft::edit_of(std::string_view key) const {
  const auto found =
      std::ranges::find_if(edits_, [key](const Edit& edit) { return edit.change.key == key; });
  return found == edits_.end() ? nullptr : &*found;
}

bool TopicDraft::drops_a_key() const {
  return std::ranges::any_of(edits_, [](const Edit& edit) { return !edit.change.new_value; });
}

const Forced* TopicDraft::forced(std::string_view key) const {
  const auto found = forced_.find(key);
  return found == forced_.end() ? nullptr : &found->second;
}

}  // namespace topicgate::policy
