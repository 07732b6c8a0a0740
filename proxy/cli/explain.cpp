// `topicgate explain`: one decision of the policy that serves, step by step.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <optional>

#include "codec/errors.h"
#include "proxy/cli/commands.h"
#include "proxy/cli/inspector.h"
#include "proxy/cli/output.h"

namespace topicgate::cli {
namespace {

using policy::Decision;
using policy::Outcome;

// "Unsupported" lets the policy assume the cluster's defaults. A topic has none to assume.
policy::Fact offline_fact(const policy::Need& need) {
  return {need.kind == policy::Need::Kind::topic_configs ? codec::error::unknown_server_error
                                                         : codec::error::unsupported_version,
          "explain connects to the cluster only with --cluster"};
}

policy::ExplainStep look_up_step(const policy::Need& need, const policy::Fact& fact, bool offline) {
  const std::string config = need.kind == policy::Need::Kind::topic_configs
                                 ? "the config of topic " + need.name
                                 : "the config of the cluster";
  if (fact.error_code == codec::error::none) return {"lookup", true, "read " + config};
  return {"lookup", false,
          offline ? fmt::format("serving would read {}; without --cluster, explain goes on as if "
                                "that had failed",
                                config)
                  : fmt::format("could not read {} ({})", config, failure_text(fact))};
}

// The look-ups become the first steps.
Decision decide_with_steps(const policy::Policy& policy, const Question& question,
                           std::optional<Inspector>& cluster) {
  policy::Facts facts;
  std::vector<policy::ExplainStep> look_ups;
  const auto decide = [&](const auto& item) {
    return policy.decide(item, {.caller = question.caller, .facts = facts, .explain = true});
  };
  Decision decision = std::visit(decide, question.item);
  for (; !decision.needs.empty(); decision = std::visit(decide, question.item)) {
    for (const policy::Need& need : decision.needs) {
      facts[need] = cluster ? cluster->look_up(need) : offline_fact(need);
      look_ups.push_back(look_up_step(need, facts[need], !cluster));
    }
  }
  decision.steps.insert(decision.steps.begin(), look_ups.begin(), look_ups.end());
  return decision;
}

// What the broker would make of the request. A refused item never gets there.
std::map<std::string, std::string> resulting_configs(const Decision& decision) {
  std::map<std::string, std::string> configs;
  if (decision.outcome == Outcome::refused) return configs;
  for (const auto& entry : decision.configs) configs[entry.key] = entry.value.value_or("");
  return configs;
}

Json decision_json(const Decision& decision, bool audit_only) {
  Json steps = Json::array();
  for (const policy::ExplainStep& step : decision.steps) {
    steps.push_back({{"name", step.name}, {"matched", step.matched}, {"reason", step.reason}});
  }
  return {
      {"outcome", name_of(decision.outcome)},
      {"mode", audit_only ? "audit" : "enforce"},
      {"configs", resulting_configs(decision)},
      {"partitions", decision.partitions},
      {"replication_factor", decision.replication_factor},
      {"error_code", decision.error_code},
      {"message", decision.outcome == Outcome::refused ? Json(decision.message) : Json()},
      {"decided_by", decision.decided_by},
      {"changes", changes_json(decision.changes)},
      {"warnings", decision.warnings},
      {"steps", std::move(steps)},
  };
}

std::vector<Row> rows_of(const auto& items, const auto& row_of) {
  std::vector<Row> rows(items.size());
  std::ranges::transform(items, rows.begin(), row_of);
  return rows;
}

void print_section(std::string_view title, std::vector<Row> rows) {
  if (rows.empty()) return;
  fmt::print("{}:\n", title);
  print_table(std::move(rows), "  ");
}

std::vector<Row> result_rows(const Decision& decision) {
  std::vector<Row> rows;
  if (decision.outcome == Outcome::refused) return rows;
  if (decision.partitions != -1)
    rows.push_back({fmt::format("partitions={}", decision.partitions)});
  if (decision.replication_factor != -1) {
    rows.push_back({fmt::format("replication.factor={}", decision.replication_factor)});
  }
  for (const auto& [key, value] : resulting_configs(decision)) {
    rows.push_back({fmt::format("{}={}", key, value)});
  }
  return rows;
}

void print_decision(const Decision& decision, bool audit_only) {
  print_section("Steps", rows_of(decision.steps, [](const policy::ExplainStep& step) {
                  return Row{step.name, step.matched ? "matched" : "skipped", step.reason};
                }));
  print_section("Changes", rows_of(decision.changes,
                                   [](const auto& change) { return Row{change_text(change)}; }));
  print_section("Warnings", rows_of(decision.warnings, [](const auto& text) { return Row{text}; }));
  print_section("Resulting config", result_rows(decision));
  if (decision.outcome == Outcome::refused) {
    print_section(fmt::format("Error {}", decision.error_code), {Row{decision.message}});
  }
  fmt::print("Outcome: {}{}\n", name_of(decision.outcome),
             audit_only ? " (only recorded, as policy.mode is audit)" : "");
}

}  // namespace

int explain(const conf::Settings& settings, const Arguments& arguments) {
  std::optional<Inspector> cluster;
  if (arguments.cluster) cluster.emplace(settings);
  const Decision decision = decide_with_steps(*settings.policy, arguments.question, cluster);
  if (arguments.json) {
    print_json(decision_json(decision, settings.audit_only));
  } else {
    print_decision(decision, settings.audit_only);
  }
  return decision.outcome == Outcome::refused ? exit_failure : exit_ok;
}

}  // namespace topicgate::cli
