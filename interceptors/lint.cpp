#include "interceptors/lint.h"

#include <set>

#include "interceptors/chain/chain.h"
#include "interceptors/dlq/dlq_keys.h"
#include "interceptors/kafka/values.h"
#include "interceptors/lint/contradictions.h"

namespace topicgate::policy {
namespace {

void lint_rule(const CompiledRule& compiled, LintReport& found) {
  const Rule& rule = compiled.rule;
  for (const auto& check : compiled.checks) check->lint(found);
  for (const auto& [verb, regexes] : {std::pair{"include.topic.regexes", &rule.include_topics},
                                      {"client.id.regexes", &rule.client_ids},
                                      {"principal.regexes", &rule.principals}}) {
    if (*regexes && (*regexes)->empty()) {
      found.warnings.push_back({setting_of(rule, verb), "is empty, so it matches nothing"});
    }
  }
  if (compiled.checks.empty()) {
    found.warnings.push_back(
        {"rules", fmt::format("the rule '{}' sets, limits and denies nothing", rule.name)});
  }
}

void lint_chain(const Options& options, LintReport& found) {
  if (options.diskless_force && !options.has_diskless_system()) {
    found.warnings.push_back(
        {"diskless.force.enable", "has no effect while diskless.storage.system.enable=false"});
  } else if (options.diskless_force && options.diskless_include.empty()) {
    found.warnings.push_back({"diskless.force.enable",
                              "has no effect while diskless.force.include.topic.regexes is empty"});
  }
  if (!options.diskless_force && !options.diskless_include.empty()) {
    found.warnings.push_back({"diskless.force.include.topic.regexes",
                              "has no effect while diskless.force.enable=false"});
  }
  if (!options.classic_force && !options.classic_exclude.empty()) {
    found.warnings.push_back({"classic.remote.storage.force.exclude.topic.regexes",
                              "has no effect while classic.remote.storage.force.enable=false"});
  }
  if (options.force_on_alter && !is_active(make_chain(options))) {
    found.warnings.push_back({"force.on.alter", "has no effect while no interceptor is enabled"});
  }
  const auto& stated = options.stated_profile.topic_defaults;
  const auto cleanup_policy = stated.find(keys::cleanup_policy);
  if (cleanup_policy == stated.end()) return;
  for (const std::string_view item : list_items(cleanup_policy->second)) {
    if (item != "compact" && item != "delete") {
      found.errors.push_back(
          {"log.cleanup.policy", fmt::format("'{}' is neither compact nor delete", item)});
    }
  }
}

void lint_dlq(const Options& options, LintReport& found) {
  if (!options.stated_profile.dlq_prefix) return;
  if (const std::string fault = dlq_prefix_fault(trim(*options.stated_profile.dlq_prefix));
      !fault.empty()) {
    found.errors.push_back(
        {std::string(keys::dlq_prefix),
         fmt::format("'{}' is not valid: {}", *options.stated_profile.dlq_prefix, fault)});
  }
}

}  // namespace

LintReport lint(const Options& options) {
  LintReport found;
  std::set<std::string_view> names;
  const RuleSet rules = make_rule_set(options);
  for (const CompiledRule& compiled : rules) {
    const Rule& rule = compiled.rule;
    if (!names.insert(rule.name).second) {
      found.errors.push_back({"rules", fmt::format("lists '{}' more than once", rule.name)});
    }
    lint_rule(compiled, found);
  }
  if (found.errors.empty()) lint_contradictions(rules, options, found);
  lint_chain(options, found);
  lint_dlq(options, found);
  return found;
}

}  // namespace topicgate::policy
