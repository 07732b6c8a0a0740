#include "interceptors/lint/samples.h"

#include <algorithm>
#include <array>
#include <utility>

#include "interceptors/kafka/topic_names.h"
#include "interceptors/kafka/values.h"
#include "interceptors/rules/selection.h"

namespace topicgate::policy {
namespace {

// Two rules are compared in bounded time, however long their lists are.
constexpr std::size_t max_samples = 16;

// Reads a pattern as plain text, with one character for each of the usual wildcards.
std::string guess_match(std::string_view pattern) {
  constexpr std::array<std::pair<std::string_view, char>, 7> wildcards{{
      {"[.]", '.'},
      {"\\.", '.'},
      {"\\d", '1'},
      {"[0-9]", '1'},
      {"[a-z]", 'x'},
      {"\\w", 'x'},
      {".", 'x'},
  }};
  std::string guess;
  while (!pattern.empty()) {
    const auto* wildcard = std::ranges::find_if(
        wildcards, [pattern](const auto& entry) { return pattern.starts_with(entry.first); });
    if (wildcard != wildcards.end()) {
      guess += wildcard->second;
      pattern.remove_prefix(wildcard->first.size());
      continue;
    }
    if (std::string_view("^$()*+?\\").find(pattern.front()) == std::string_view::npos) {
      guess += pattern.front();
    }
    pattern.remove_prefix(1);
  }
  return guess;
}

std::vector<std::string> samples_of(const std::optional<RegexList>& regexes) {
  if (!regexes) return {"any"};
  std::vector<std::string> samples;
  for (const Regex& regex : *regexes) {
    for (const std::string_view alternative : split(regex.pattern(), '|')) {
      if (samples.size() == max_samples) return samples;
      std::string guess = guess_match(alternative);
      if (regex.match(guess) == Match::yes) samples.push_back(std::move(guess));
    }
  }
  return samples;
}

bool accepts_any(const std::optional<RegexList>& regexes, const std::vector<std::string>& samples) {
  return std::ranges::any_of(samples, [&regexes](const std::string& sample) {
    return !regexes || match_any(*regexes, sample).match == Match::yes;
  });
}

}  // namespace

std::vector<std::string> sample_topics(const std::optional<RegexList>& regexes, const Rule& rule) {
  std::vector<std::string> topics = samples_of(regexes);
  std::erase_if(topics, [&rule](const std::string& topic) {
    return !topic_name_fault(topic).empty() || covers_topic(rule, topic).match != Match::yes;
  });
  return topics;
}

SampledRule::SampledRule(const Rule& sampled)
    : rule(sampled),
      topics(sample_topics(sampled.include_topics, sampled)),
      client_ids(samples_of(sampled.client_ids)),
      principals(samples_of(sampled.principals)) {}

std::optional<std::string> shared_topic(const SampledRule& one, const SampledRule& other) {
  const bool share_a_caller = (accepts_any(one.rule.client_ids, other.client_ids) ||
                               accepts_any(other.rule.client_ids, one.client_ids)) &&
                              (accepts_any(one.rule.principals, other.principals) ||
                               accepts_any(other.rule.principals, one.principals));
  if (!share_a_caller) return std::nullopt;
  for (const std::string& topic : one.topics) {
    if (covers_topic(other.rule, topic).match == Match::yes) return topic;
  }
  for (const std::string& topic : other.topics) {
    if (covers_topic(one.rule, topic).match == Match::yes) return topic;
  }
  return std::nullopt;
}

}  // namespace topicgate::policy
