#include "interceptors/rules/selection.h"

#include "interceptors/kafka/errors.h"
#include "interceptors/kafka/topic_names.h"
#include "interceptors/text.h"

namespace topicgate::policy {
namespace {

constexpr std::string_view include_verb = "include.topic.regexes";
constexpr std::string_view exclude_verb = "exclude.topic.regexes";
constexpr std::size_t max_operator_message_bytes = 2000;

Coverage covers_caller(const Rule& rule, const Caller& caller) {
  if (rule.client_ids) {
    const Match match = match_any(*rule.client_ids, caller.client_id).match;
    if (match != Match::yes) return {match, "client.id.regexes"};
  }
  // An unknown principal is covered, or not logging in would be a way round the rule.
  if (rule.principals && caller.principal) {
    return {match_any(*rule.principals, *caller.principal).match, "principal.regexes"};
  }
  return {};
}

std::string explain_coverage(const Rule& rule, const Coverage& coverage, const Caller& caller) {
  if (coverage.match == Match::yes) {
    return rule.principals && !caller.principal
               ? "covers the item; an unknown principal is covered by every principal rule"
               : "covers the item";
  }
  const std::string setting = setting_of(rule, coverage.selector);
  if (coverage.selector == exclude_verb) return "the name matches " + setting;
  if (coverage.selector != include_verb) return "the caller matches none of " + setting;
  return rule.include_topics ? "the name matches none of " + setting : "it is a system topic";
}

}  // namespace

std::string source_of(const Rule& rule) { return "rules." + rule.name; }

std::string setting_of(const Rule& rule, std::string_view verb, std::string_view key) {
  return fmt::format("rules.{}.{}{}{}", rule.name, verb, key.empty() ? "" : ".", key);
}

Coverage covers_topic(const Rule& rule, std::string_view topic) {
  if (rule.include_topics) {
    const Match included = match_any(*rule.include_topics, topic).match;
    if (included != Match::yes) return {included, include_verb};
  } else if (is_system_topic(topic)) {
    return {Match::no, include_verb};
  }
  const Match excluded = match_any(rule.exclude_topics, topic).match;
  if (excluded == Match::no) return {};
  return {excluded == Match::yes ? Match::no : Match::gave_up, exclude_verb};
}

Rules select_rules(std::string_view topic, DecisionBuilder& builder) {
  Rules covering;
  for (const Rule& rule : builder.options().rules) {
    if (builder.refused() && builder.skips(source_of(rule))) continue;
    if (!builder.caller_known() && (rule.client_ids || rule.principals)) continue;

    Coverage coverage = covers_topic(rule, topic);
    if (coverage.match == Match::yes) coverage = covers_caller(rule, builder.caller());
    if (coverage.match == Match::gave_up) {
      refuse_by(rule, regex_gave_up(setting_of(rule, coverage.selector)).message, builder);
      continue;
    }
    if (coverage.match == Match::yes) covering.push_back(&rule);
    if (builder.explaining()) {
      builder.step(source_of(rule), coverage.match == Match::yes, "{}",
                   explain_coverage(rule, coverage, builder.caller()));
    }
  }
  if (builder.refused()) covering.clear();
  return covering;
}

void refuse_by(const Rule& rule, std::string message, DecisionBuilder& builder) {
  if (!rule.message.empty()) message += " " + excerpt(rule.message, max_operator_message_bytes);
  builder.refuse(source_of(rule), {error::policy_violation, std::move(message)});
}

}  // namespace topicgate::policy
