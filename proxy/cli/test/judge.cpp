#include "proxy/cli/test/judge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "conf/text.h"
#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/topic_names.h"
#include "interceptors/kafka/values.h"
#include "interceptors/rules/value_lint.h"
#include "proxy/cli/shared/offline.h"

namespace topicgate::cli {
namespace {

using policy::Decision;
using policy::Outcome;
using Action = DeclaredRequest::Action;

std::vector<policy::ConfigEntry> entries_of(const DeclaredValues& configs) {
  std::vector<policy::ConfigEntry> entries;
  for (const auto& [key, value] : configs) {
    entries.push_back(
        {key, value.text, value.text ? policy::Operation::set : policy::Operation::remove});
  }
  return entries;
}

std::int32_t declared_count(const DeclaredRequest& request, std::string_view key) {
  const auto count = request.counts.find(std::string(key));
  if (count == request.counts.end()) return -1;
  return static_cast<std::int32_t>(
      conf::parse_integer(count->second.text.value_or("")).value_or(-1));
}

// The line that declares `key`, or else the topic's own.
Place place_of(const DeclaredRequest& request, const std::string& key) {
  const DeclaredValues& values = policy::is_count(key) ? request.counts : request.configs;
  const auto declared = values.find(key);
  return declared == values.end() ? request.place : declared->second.place;
}

// One request, decided.
class Trial {
 public:
  Trial(const policy::Policy& policy, const DeclaredRequest& request, const GivenCaller& caller,
        const std::optional<DeclaredValues>& before)
      : request_(request) {
    const policy::NewTopic declared{request.topic,
                                    declared_count(request, policy::keys::partitions),
                                    declared_count(request, policy::keys::replication_factor),
                                    {},
                                    entries_of(request.configs)};
    Question question{declared, caller};
    if (request.action == Action::create) {
      decision = decide(policy, question, {offline_fact});
      return;
    }
    existing_ =
        before
            ? declared
            : as_created(policy, {declared.name,
                                  declared.partitions,
                                  declared.replication_factor,
                                  {},
                                  request.action == Action::alter ? Entries{} : declared.configs});
    if (before) existing_.configs = entries_of(*before);
    if (request.action == Action::alter) {
      question.item =
          policy::ConfigChange{policy::ResourceKind::topic, request.topic, false, declared.configs};
    } else {
      question.item = policy::Removal{request.topic, request.action == Action::truncate};
    }
    decision =
        decide(policy, question,
               {[&](const policy::Need& need) { return imagined_fact(policy, existing_, need); }});
  }

  // What the topic sets for `key` once the request has taken effect.
  [[nodiscard]] std::optional<std::string> resulting_value(const std::string& key) const {
    if (policy::is_count(key)) {
      const auto count =
          key == policy::keys::partitions ? decision.partitions : decision.replication_factor;
      return count == -1 ? std::nullopt : std::optional(std::to_string(count));
    }
    for (const Entries* entries : {&decision.configs, &existing_.configs}) {
      const auto entry = std::ranges::find(*entries, key, &policy::ConfigEntry::key);
      if (entry != entries->end())
        return entry->operation == policy::Operation::remove ? std::nullopt : entry->value;
    }
    return std::nullopt;
  }

  [[nodiscard]] TestResult result(std::string_view kind, const std::string& name) const {
    return {.kind = kind,
            .name = name,
            .place = request_.place,
            .outcome = decision.outcome,
            .changes = decision.changes};
  }

  Decision decision;

 private:
  using Entries = std::vector<policy::ConfigEntry>;

  const DeclaredRequest& request_;
  policy::NewTopic existing_;
};

// Jikkou lets a ConfigMap's value replace the topic's own, and a later ConfigMap an earlier one's.
std::vector<TestMessage> add_config_maps(DeclaredRequest& topic, const Manifest& manifest) {
  std::vector<TestMessage> missing;
  for (const std::string& name : topic.config_maps) {
    auto found = manifest.config_maps.find({name, topic.place.file});
    if (found == manifest.config_maps.end()) found = manifest.config_maps.lower_bound({name, 0});
    if (found == manifest.config_maps.end() || found->first.first != name) {
      missing.push_back({topic.place, fmt::format("its ConfigMap {} is in none of the files",
                                                  conf::excerpt(name))});
      continue;
    }
    for (const auto& [key, value] : found->second) topic.configs.insert_or_assign(key, value);
  }
  return missing;
}

// What the policy leaves for the broker to refuse.
void add_broker_faults(const DeclaredRequest& topic, const Trial& trial, TestResult& result) {
  const auto is_told = [&](std::string_view key) {
    return std::ranges::count(trial.decision.violations, key, &policy::Violation::key) > 0;
  };
  const std::string_view name_fault = policy::topic_name_fault(topic.topic);
  if (!name_fault.empty() && trial.decision.outcome != Outcome::refused) {
    result.violations.push_back(
        {topic.place, fmt::format("the broker would refuse the name: {}", name_fault)});
  }
  for (const auto& [key, value] : topic.configs) {
    const bool is_replaced = std::ranges::count(result.changes, key, &policy::Change::key) > 0;
    if (policy::find_topic_key(key) == nullptr || policy::is_count(key)) {
      result.warnings.push_back(
          {value.place,
           fmt::format("{} is not a topic config that topicgate knows", conf::excerpt(key))});
    } else if (const std::string fault = policy::value_fault(key, value.text.value_or(""));
               !fault.empty() && !is_replaced && !is_told(key)) {
      result.violations.push_back(
          {value.place, fmt::format("the broker would refuse {}: {}", key, fault)});
    }
  }
}

TestResult judge_declared_topic(const policy::Policy& policy, DeclaredRequest topic,
                                const Manifest& manifest, const GivenCaller& caller) {
  std::vector<TestMessage> missing = add_config_maps(topic, manifest);
  const Trial trial(policy, topic, caller, std::nullopt);
  TestResult result = trial.result("topic", topic.topic);
  result.violations = std::move(missing);
  for (const policy::Violation& violation : trial.decision.violations) {
    result.violations.push_back(
        {place_of(topic, violation.key), violation.message, violation.setting});
  }
  if (topic.action == Action::create) add_broker_faults(topic, trial, result);
  for (const policy::Change& change : result.changes) {
    if (!change.old_value || policy::same_value(change.key, change.old_value, change.new_value))
      continue;
    result.warnings.push_back(
        {place_of(topic, change.key),
         fmt::format("{}={} would be overridden: it {} ({})", change.key, *change.old_value,
                     change.new_value ? "becomes " + *change.new_value : "is removed",
                     change.setting),
         change.setting});
  }
  for (const std::string& warning : trial.decision.warnings)
    result.warnings.push_back({topic.place, warning});
  return result;
}

TestResult judge_case(const policy::Policy& policy, const TestCase& test,
                      const GivenCaller& by_default) {
  const GivenCaller caller =
      test.principal || test.client_id ? named_caller(test.client_id, test.principal) : by_default;
  const Trial trial(policy, test.request, caller, test.before);
  const Decision& decision = trial.decision;
  const Expectation& expected = test.expected;
  TestResult result = trial.result("case", test.name);
  const auto fail = [&](Place place, std::string message) {
    result.violations.push_back({place, std::move(message)});
  };

  const bool is_refused = decision.outcome == Outcome::refused;
  if (expected.outcome == "accepted" ? is_refused : expected.outcome != name_of(decision.outcome)) {
    const std::string why = is_refused ? decision.message : policy::describe_changes(decision);
    fail(expected.place, fmt::format("expected {}, but the request is {}{}{}", expected.outcome,
                                     name_of(decision.outcome), why.empty() ? "" : ": ", why));
    return result;
  }
  if (decision.message.find(expected.message) == std::string::npos) {
    fail(expected.place, fmt::format("expected {} in the message, which is: {}",
                                     conf::excerpt(expected.message), decision.message));
  }
  if (!expected.decided_by.empty() &&
      std::ranges::count(decision.decided_by, expected.decided_by) == 0) {
    fail(expected.place, fmt::format("expected {} to decide, but it is decided by [{}]",
                                     expected.decided_by, fmt::join(decision.decided_by, ", ")));
  }
  for (const auto& [key, value] : expected.configs) {
    const auto held = trial.resulting_value(key);
    if (policy::same_value(key, held, value.text)) continue;
    fail(value.place, fmt::format("expected {} to be {}, but it is {}", key,
                                  value.text.value_or("not set"), held.value_or("not set")));
  }
  return result;
}

}  // namespace

std::vector<TestResult> judge_suite(const policy::Policy& policy, const Suite& suite,
                                    const GivenCaller& caller) {
  std::vector<TestResult> results;
  results.reserve(suite.manifest.topics.size() + suite.manifest.cases.size());
  for (const DeclaredRequest& topic : suite.manifest.topics)
    results.push_back(judge_declared_topic(policy, topic, suite.manifest, caller));
  for (const TestCase& test : suite.manifest.cases)
    results.push_back(judge_case(policy, test, caller));
  const auto by_place = [](const auto& placed) {
    return std::pair(placed.place.file, placed.place.line);
  };
  for (TestResult& result : results) {
    std::ranges::stable_sort(result.violations, {}, by_place);
    std::ranges::stable_sort(result.warnings, {}, by_place);
  }
  std::ranges::stable_sort(results, {}, by_place);
  return results;
}

}  // namespace topicgate::cli
