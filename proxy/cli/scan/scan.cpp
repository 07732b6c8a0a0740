// `topicgate scan`: what the policy would have stopped, had it always been there.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "proxy/cli/commands.h"
#include "proxy/cli/output.h"
#include "proxy/cli/scan/scanner.h"

namespace topicgate::cli {
namespace {

Json scan_json(const ScanResult& result) {
  Json findings = Json::array();
  for (const Finding& finding : result.findings) {
    findings.push_back({{"resource_type", finding.resource_type},
                        {"resource", finding.resource},
                        {"outcome", finding.outcome},
                        {"message", finding.message},
                        {"changes", changes_json(finding.changes)}});
  }
  return {{"topics", result.topics}, {"groups", result.groups}, {"findings", std::move(findings)}};
}

void print_scan(const ScanResult& result) {
  std::vector<Row> rows{{"TYPE", "NAME", "OUTCOME", "DETAIL"}};
  for (const Finding& finding : result.findings) {
    rows.push_back({std::string(finding.resource_type), finding.resource,
                    std::string(finding.outcome), finding.message});
  }
  if (!result.findings.empty()) print_table(std::move(rows));
  fmt::print("Scanned {} and {}: {}.\n", counted(result.topics, "topic"),
             counted(result.groups, "group"), counted(result.findings.size(), "finding"));
}

}  // namespace

int scan(const conf::Settings& settings, bool json) {
  const ScanResult result = scan_cluster(settings);
  if (json) {
    print_json(scan_json(result));
  } else {
    print_scan(result);
  }
  return result.findings.empty() ? exit_ok : exit_failure;
}

}  // namespace topicgate::cli
