#include "interceptors/rules/limits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "interceptors/core/inheritance.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/values.h"
#include "interceptors/rules/selection.h"
#include "interceptors/text.h"

namespace topicgate::policy {
namespace {

constexpr std::size_t max_demand_bytes = 500;

std::optional<Breach> breach_of_bounds(const Rule& rule, const std::string& key,
                                       std::string_view value) {
  const auto number = magnitude(key, value);
  if (const auto least = rule.at_least.find(key); least != rule.at_least.end()) {
    if (!number || number < magnitude(key, least->second)) {
      return Breach{setting_of(rule, "at.least", key),
                    fmt::format("is {} {}", number ? "below the minimum of" : "not a number from",
                                trim(least->second))};
    }
  }
  if (const auto most = rule.at_most.find(key); most != rule.at_most.end()) {
    if (!number || number > magnitude(key, most->second)) {
      return Breach{setting_of(rule, "at.most", key),
                    fmt::format("is {} {}", number ? "above the maximum of" : "not a number up to",
                                trim(most->second))};
    }
  }
  return std::nullopt;
}

// A list passes whole, or if it has items and each of them is a choice.
bool is_one_of(std::string_view key, std::string_view value,
               const std::vector<std::string>& choices) {
  std::set<std::string> allowed;
  for (const std::string& choice : choices) allowed.insert(canonical(key, choice));
  if (allowed.contains(canonical(key, value))) return true;

  const TopicKey* known = find_topic_key(key);
  if (known == nullptr || known->type != ValueType::list) return false;
  const std::vector<std::string_view> items = list_items(value);
  return !items.empty() && std::ranges::all_of(items, [&](std::string_view item) {
    return allowed.contains(std::string(item));
  });
}

// `shown` is the subject of the sentence: the key, its value and where that comes from.
void pronounce(const Rule& rule, const std::string& shown, const std::optional<Breach>& breach,
               DecisionBuilder& builder) {
  if (breach) {
    refuse_by(rule,
              fmt::format("{} {} ({}).", shown, excerpt(breach->demand, max_demand_bytes),
                          breach->setting),
              builder);
  } else if (builder.explaining() && !builder.refused()) {
    builder.step(source_of(rule), true, "{} is within its limits", shown);
  }
}

std::string show_value(std::string_view key, std::string_view value) {
  const auto number = magnitude(key, value);
  const bool unlimited = number && *number > 0 && parse_integer(value) == -1;
  return fmt::format("{}={}{}", key, excerpt(value), unlimited ? " (unlimited)" : "");
}

struct Effective {
  std::string value;
  std::string shown;
};

// Empty if the item has been refused or put off for want of the value.
std::optional<Effective> effective_value(const Rule& rule, std::string_view key,
                                         const ConfigSet& configs, const Fact* existing,
                                         DecisionBuilder& builder) {
  if (const auto own = value_in(configs, key)) {
    return Effective{std::string(*own), show_value(key, *own)};
  }
  if (const auto value = inherited_value(key, existing, builder)) {
    return Effective{*value, show_value(key, *value) + ", the cluster's default,"};
  }
  if (!builder.waiting()) {
    refuse_by(rule,
              fmt::format("Give {} an explicit value: {} limits it, and topicgate could not read "
                          "the cluster's default (that takes DescribeConfigs on the cluster).",
                          key, source_of(rule)),
              builder);
  }
  return std::nullopt;
}

}  // namespace

std::set<std::string> limited_keys(const Rule& rule) {
  std::set<std::string> limited;
  for (const auto& [key, bound] : rule.at_least) limited.insert(key);
  for (const auto& [key, bound] : rule.at_most) limited.insert(key);
  for (const auto& [key, choices] : rule.one_of) limited.insert(key);
  for (const auto& [key, regex] : rule.matches) limited.insert(key);
  return limited;
}

bool is_forbidden(const Rule& rule, std::string_view key) {
  return std::ranges::find(rule.forbidden, key) != rule.forbidden.end();
}

std::optional<Breach> find_breach(const Rule& rule, const std::string& key,
                                  std::string_view value) {
  if (!follows_total_retention(key, value)) {
    if (auto breach = breach_of_bounds(rule, key, value)) return breach;
  }
  if (const auto choices = rule.one_of.find(key);
      choices != rule.one_of.end() && !is_one_of(key, value, choices->second)) {
    return Breach{setting_of(rule, "one.of", key),
                  fmt::format("is not one of {}", fmt::join(choices->second, ", "))};
  }
  if (const auto regex = rule.matches.find(key); regex != rule.matches.end()) {
    const Match match = regex->second.match(canonical(key, value));
    if (match != Match::yes) {
      return Breach{
          setting_of(rule, "matches", key),
          fmt::format("{} {}", match == Match::no ? "does not match" : "reaches the match limit of",
                      regex->second.pattern())};
    }
  }
  return std::nullopt;
}

void judge_value(const Rule& rule, const std::string& key, std::string_view value,
                 DecisionBuilder& builder) {
  pronounce(rule, show_value(key, value), find_breach(rule, key, value), builder);
}

void judge_key(const Rule& rule, const std::string& key, const ConfigSet& configs,
               const Fact* existing, DecisionBuilder& builder) {
  const auto effective = effective_value(rule, key, configs, existing, builder);
  if (!effective) return;
  const auto breach = find_breach(rule, key, effective->value);
  const auto total_key = total_retention_key(key);
  const bool bounded = rule.at_least.contains(key) || rule.at_most.contains(key);
  if (breach || !bounded || !total_key || !follows_total_retention(key, effective->value)) {
    pronounce(rule, effective->shown, breach, builder);
  } else if (const auto total = effective_value(rule, *total_key, configs, existing, builder)) {
    pronounce(rule, fmt::format("{}=-2 follows {}, and {}", key, *total_key, total->shown),
              breach_of_bounds(rule, key, total->value), builder);
  }
}

void refuse_forbidden(const Rule& rule, std::string_view key, DecisionBuilder& builder) {
  refuse_by(rule, fmt::format("{} may not be set ({}).", key, setting_of(rule, "forbid")), builder);
}

}  // namespace topicgate::policy
