#include "conf/policy_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "conf/keys.h"
#include "conf/text.h"
#include "interceptors/review.h"

namespace topicgate::conf {
namespace {

using policy::RegexList;

void set_rule_field(policy::Rule& rule, const FoundKey& found, const Value& value) {
  const auto is = [&](std::string_view verb) {
    return found.setting->name == fmt::format("rules.NAME.{}", verb);
  };
  const std::string& key = found.topic_key;
  if (is("include.topic.regexes")) rule.include_topics = std::get<RegexList>(value);
  if (is("exclude.topic.regexes")) rule.exclude_topics = std::get<RegexList>(value);
  if (is("client.id.regexes")) rule.client_ids = std::get<RegexList>(value);
  if (is("principal.regexes")) rule.principals = std::get<RegexList>(value);
  if (is("default.KEY")) rule.defaults[key] = std::get<std::string>(value);
  if (is("force.KEY")) rule.forced[key] = std::get<std::string>(value);
  if (is("at.least.KEY")) rule.at_least[key] = std::get<std::string>(value);
  if (is("at.most.KEY")) rule.at_most[key] = std::get<std::string>(value);
  if (is("one.of.KEY")) rule.one_of[key] = std::get<Strings>(value);
  if (is("matches.KEY")) rule.matches.emplace(key, std::get<policy::Regex>(value));
  if (is("forbid")) rule.forbidden = std::get<Strings>(value);
  if (is("deny")) rule.deny = text_of(value) == "true";
  if (is("message")) rule.message = std::get<std::string>(value);
}

bool is_rule_name(std::string_view name) {
  return std::ranges::all_of(
      name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; });
}

std::vector<policy::Rule> read_rules(const Values& values) {
  constexpr std::size_t most_rules = 1000;  // the review compares them in pairs
  const auto names = values.get<Strings>("rules");
  if (names.size() > most_rules) {
    values.error("rules", fmt::format("more than {} rules", most_rules));
    return {};
  }
  std::vector<policy::Rule> rules;
  std::map<std::string, std::size_t> positions;
  for (const std::string& name : names) {
    if (!is_rule_name(name)) {
      values.error("rules", excerpt(name) + " is not a name of letters, digits, - and _");
    } else if (!positions.emplace(name, rules.size()).second) {
      values.error("rules", excerpt(name) + " is listed twice");
    } else {
      rules.push_back({.name = name});
    }
  }
  for (const auto& [key, held] : values.by_key()) {
    const FoundKey found = find_key(key);
    if (!found.setting->is_of_rule()) continue;
    if (const auto position = positions.find(found.rule); position != positions.end()) {
      set_rule_field(rules[position->second], found, held.value);
    } else {
      values.error(key, fmt::format("the rule {} is not listed in the setting 'rules'",
                                    excerpt(found.rule)));
    }
  }
  return rules;
}

policy::Profile read_stated_profile(const Values& values) {
  const auto is_set = [&values](const std::string& key) {
    return !values.by_key().at(key).origin.empty();
  };
  const auto stated = [&](const std::string& key) {
    return is_set(key) ? std::optional(values.flag(key)) : std::nullopt;
  };
  policy::Profile profile{
      .diskless_system = stated("diskless.storage.system.enable"),
      .diskless_by_default = stated("log.diskless.enable"),
      .dlq_auto_create = values.find<bool>("errors.deadletterqueue.auto.create.topics.enable"),
      .dlq_prefix = values.find<std::string>("errors.deadletterqueue.topic.name.prefix"),
  };
  if (is_set("log.cleanup.policy")) {
    profile.topic_defaults["cleanup.policy"] =
        fmt::to_string(fmt::join(values.get<Strings>("log.cleanup.policy"), ","));
  }
  return profile;
}

}  // namespace

policy::Options read_policy_options(const Values& values) {
  using policy::DlqLevel;
  using policy::OnConflict;
  policy::Options options{
      .diskless_force = values.flag("diskless.force.enable"),
      .diskless_include = values.get<RegexList>("diskless.force.include.topic.regexes"),
      .diskless_on_conflict = values.choice<OnConflict>("diskless.force.on.conflict"),
      .classic_force = values.flag("classic.remote.storage.force.enable"),
      .classic_exclude =
          values.get<RegexList>("classic.remote.storage.force.exclude.topic.regexes"),
      .force_on_alter = values.flag("force.on.alter"),
      .dlq_level = values.choice<DlqLevel>("dlq.validation"),
      .stated_profile = read_stated_profile(values),
      .rules = read_rules(values),
  };
  const policy::Review review = policy::review(options);
  for (const auto& remark : review.errors) values.error(remark.setting, remark.message);
  for (const auto& remark : review.warnings) values.warn(remark.setting, remark.message);
  return options;
}

}  // namespace topicgate::conf
