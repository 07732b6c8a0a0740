#include "conf/load.h"

#include "conf/gather.h"
#include "conf/parsed_config.h"
#include "conf/store.h"
#include "conf/text.h"
#include "interceptors/review.h"

namespace topicgate::conf {
namespace {

Settings build_settings(std::vector<Entry> entries, const Sources& sources, Report& report) {
  const ParsedConfig config(entries, report);
  report.stop_on_errors();  // a value that fell back to its default would mislead the checks below

  Target target;
  config.store_in(target);
  for (const Section& section : sections()) {
    if (section.finish != nullptr) section.finish(target, config);
  }
  Settings settings = std::move(target.settings);
  if (sources.needs_cluster && settings.upstream.bootstrap_servers.empty()) {
    report.error(printable(sources.file), "bootstrap.servers",
                 "is required; set it in the --config file, as TOPICGATE_BOOTSTRAP_SERVERS, or "
                 "with --override bootstrap.servers=HOST:PORT");
  }
  const policy::Review review = policy::review(target.options);
  for (const auto& remark : review.errors) config.error(remark.setting, remark.message);
  for (const auto& remark : review.warnings) config.warn(remark.setting, remark.message);
  report.stop_on_errors();

  settings.policy = std::make_shared<const policy::Policy>(std::move(target.options));
  if (settings.auto_create == AutoCreate::passthrough && settings.policy->shapes_new_topics()) {
    config.warn("auto.create.topics.mode",
                "under passthrough, topics that brokers auto-create go round the policy; set "
                "intercept or deny, unless the cluster has auto.create.topics.enable=false");
  }
  settings.warnings = report.warnings();
  settings.values = config.texts();
  settings.entries = std::move(entries);
  return settings;
}

}  // namespace

Settings load(const Sources& sources) {
  Report report;
  return build_settings(gather(sources, report), sources, report);
}

Settings load_entries(std::vector<Entry> entries) {
  Report report;
  return build_settings(std::move(entries), {.needs_cluster = false}, report);
}

}  // namespace topicgate::conf
