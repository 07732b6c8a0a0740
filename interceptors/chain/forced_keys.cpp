#include "interceptors/chain/forced_keys.h"

#include "interceptors/kafka/errors.h"
#include "interceptors/storage/local_retention.h"
#include "interceptors/text/utf8.h"

namespace topicgate::policy {
namespace {

using Traits = Interceptor::Traits;

// The functions that start with "may" read nothing that the request does not hold, except for the
// result of an APPEND or a SUBTRACT. So most changes cost no look-up.
bool may_lose(TopicDraft& topic, std::string_view key, std::string_view value) {
  return !key.empty() && topic.touches(key) && !same_value(key, topic.own(key), value);
}

bool may_turn_on(TopicDraft& topic, std::string_view key) {
  return !key.empty() && topic.touches(key) && is_true(topic.own(key));
}

bool may_end_compaction(TopicDraft& topic) {
  return topic.touches(keys::cleanup_policy) &&
         !has_compact(topic.own(keys::cleanup_policy).value_or(""));
}

bool may_act(const Interceptor& interceptor, TopicDraft& topic) {
  const Traits& traits = interceptor.traits();
  if (!interceptor.disabled_by().empty()) return false;
  if (interceptor.match_name(topic.name()).match == Match::no) return false;
  return may_lose(topic, traits.forced_key, traits.forced_value) ||
         may_turn_on(topic, traits.undone_by) || may_lose(topic, traits.also_keeps, "true") ||
         (traits.acts_when_compaction_ends && may_end_compaction(topic)) ||
         (traits.refuses_compaction && topic.touches(keys::cleanup_policy)) ||
         (traits.forced_key == keys::remote_storage && may_affect_local_retention(topic) &&
          topic.is_describable());
}

bool ends_compaction(TopicDraft& topic) {
  return may_end_compaction(topic) && TopicView(topic, Moment::before).compacted() &&
         !TopicView(topic, Moment::after).compacted();
}

void refuse_undoing(const Traits& traits, std::string_view key, std::string_view value,
                    DecisionBuilder& builder) {
  builder.refuse(
      traits.name,
      {error::policy_violation,
       fmt::format("{}={} is not allowed: topicgate keeps {}={} in effect on this topic because "
                   "of {}. An operator can allow it with an exemption: exemptions.NAME.from={}.",
                   key, excerpt(value), traits.forced_key, traits.forced_value, traits.setting,
                   traits.name),
       std::string(traits.setting), std::string(key)});
}

void keep_value(const Interceptor& interceptor, std::string_view key, std::string_view value,
                TopicDraft& topic) {
  if (const auto asked = topic.asked(key); asked && !same_value(key, asked, value)) {
    refuse_undoing(interceptor.traits(), key, *asked, topic.builder());
  } else if (topic.stored(key) || topic.own(key)) {
    topic.put(key, value, interceptor.origin());
  }
}

// For a topic that `interceptor` matches and that has its key.
void keep_key(const Interceptor& interceptor, TopicDraft& topic) {
  const Traits& traits = interceptor.traits();
  topic.note_forced(traits.forced_key, {traits.forced_value, interceptor.origin()});
  keep_value(interceptor, traits.forced_key, traits.forced_value, topic);
  if (may_turn_on(topic, traits.undone_by) && !is_true(topic.stored(traits.undone_by))) {
    refuse_undoing(traits, traits.undone_by, "true", topic.builder());
  }
  if (!traits.also_keeps.empty() && is_true(topic.stored(traits.also_keeps))) {
    keep_value(interceptor, traits.also_keeps, "true", topic);
  }
  if (traits.refuses_compaction && TopicView(topic, Moment::after).compacted()) {
    refuse_undoing(traits, keys::cleanup_policy, *topic.value(keys::cleanup_policy),
                   topic.builder());
  }
}

}  // namespace

void keep_forced_keys(const Chain& chain, TopicDraft& topic, bool migrates) {
  DecisionBuilder& builder = topic.builder();
  for (const auto& link : chain) {
    const Traits& traits = link->traits();
    if (builder.skips(traits.name)) continue;
    if (!may_act(*link, topic)) {
      if (migrates) continue;
      report_match(*link, no_match("the change cannot affect a key that it forces"), builder);
    } else if (builder.waives(traits.name)) {
      continue;
    } else if (!migrates && traits.acts_when_compaction_ends && ends_compaction(topic)) {
      try_interceptor(*link, topic);
    } else if (!same_value(traits.forced_key, topic.current(traits.forced_key),
                           traits.forced_value)) {
      builder.step(traits.name, false, "the topic has no {}={} to keep", traits.forced_key,
                   traits.forced_value);
    } else if (report_match(*link, match_topic(*link, topic, Moment::before), builder)) {
      keep_key(*link, topic);
    }
  }
  if (migrates && !builder.done()) run_chain(chain, topic);
}

}  // namespace topicgate::policy
