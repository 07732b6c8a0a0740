// topicgate's own format: requests, each with the outcome that the operator expects.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>

#include "conf/entry.h"
#include "conf/text.h"
#include "proxy/cli/manifests/readers.h"

namespace topicgate::cli {
namespace {

using Action = DeclaredRequest::Action;

// A member that is added or changes its meaning needs a new version. Older files must still open.
constexpr std::string_view case_format = "topicgate/v1";

// A misspelt expectation would otherwise pass without being checked.
void refuse_unknown(const yaml::Mapping& mapping, std::initializer_list<std::string_view> known) {
  const auto unknown = mapping.all_but(known);
  if (unknown.empty()) return;
  unknown.front().refuse(fmt::format("is not one of {}", fmt::join(std::span(known), ", ")));
}

DeclaredRequest read_request(const yaml::Mapping& item, Place place) {
  constexpr std::array<std::pair<std::string_view, Action>, 4> actions{
      {{"create", Action::create},
       {"alter", Action::alter},
       {"delete", Action::remove},
       {"truncate", Action::truncate}}};
  std::vector<DeclaredRequest> requests;
  for (const auto& [member, action] : actions) {
    if (const auto topic = item.find(member)) requests.push_back({action, topic->text(), place});
  }
  if (requests.size() != 1) {
    throw conf::SyntaxError(place.line,
                            "a case needs exactly one of create, alter, delete and truncate");
  }
  DeclaredRequest& request = requests.front();
  const bool creates = request.action == Action::create;
  if (const auto config = item.find("config");
      config && !creates && request.action != Action::alter) {
    config->refuse("belongs only to create and alter");
  }
  if (const auto before = item.find("before"); before && creates)
    before->refuse("does not belong to create");
  request.counts = read_counts(item, place.file, Dialect::plain);
  request.configs = read_configs(item.mapping("config"), place.file, Dialect::plain,
                                 creates ? Nulls::refused : Nulls::allowed);
  return request;
}

Expectation read_expectation(const yaml::Field& field, std::size_t file) {
  const yaml::Mapping expect = field.mapping();
  refuse_unknown(expect, {"outcome", "message", "decidedBy", "config"});
  const yaml::Field outcome = expect.require("outcome");
  Expectation expected{conf::lower_case(conf::trim(outcome.text())),
                       expect.text("message"),
                       expect.text("decidedBy"),
                       read_configs(expect.mapping("config"), file, Dialect::plain, Nulls::allowed),
                       {file, outcome.line}};
  constexpr std::array<std::string_view, 4> outcomes{"accepted", "unchanged", "rewritten",
                                                     "refused"};
  if (std::ranges::count(outcomes, expected.outcome) == 0)
    outcome.refuse(fmt::format("must be one of {}", fmt::join(outcomes, ", ")));
  if (const auto alien = expect.find(expected.outcome == "refused" ? "config" : "message")) {
    alien->refuse("cannot be expected with the outcome " + expected.outcome);
  }
  return expected;
}

TestCase read_case(const yaml::Field& field, std::size_t file) {
  const yaml::Mapping item = field.mapping();
  refuse_unknown(item, {"name", "principal", "clientId", "create", "alter", "delete", "truncate",
                        "partitions", "replicas", "config", "before", "expect"});
  TestCase test{.name = item.text("name"),
                .request = read_request(item, {file, field.line}),
                .expected = read_expectation(item.require("expect"), file)};
  if (test.name.empty()) test.name = test.request.topic;
  if (const auto principal = item.find("principal")) test.principal = principal->text();
  if (const auto client_id = item.find("clientId")) test.client_id = client_id->text();
  if (const auto before = item.find("before"))
    test.before = read_configs(before->mapping(), file, Dialect::plain, Nulls::refused);
  return test;
}

}  // namespace

void read_cases(const yaml::Mapping& document, std::size_t file, Manifest& manifest) {
  const yaml::Field version = document.require("apiVersion");
  if (version.text() != case_format) {
    version.refuse(fmt::format("is {}, and this release reads {}", conf::excerpt(version.text()),
                               case_format));
  }
  if (const yaml::Field kind = document.require("kind"); kind.text() != "PolicyTest")
    kind.refuse("must be PolicyTest");
  refuse_unknown(document, {"apiVersion", "kind", "metadata", "cases"});
  for (const yaml::Field& item : document.require("cases").items())
    manifest.cases.push_back(read_case(item, file));
}

}  // namespace topicgate::cli
