#include "interceptors/policy.h"

#include "interceptors/core/inheritance.h"
#include "interceptors/kafka/values.h"
#include "interceptors/options.h"
#include "interceptors/requests/requests.h"
#include "interceptors/rules/enforcement.h"

namespace topicgate::policy {

struct Policy::Parts {
  explicit Parts(Options given) : options(std::move(given)), chain(make_chain(options)) {}

  Options options;
  Chain chain;  // refers to `options`
};

Policy::Policy(Options options) : parts_(std::make_unique<const Parts>(std::move(options))) {}

Policy::~Policy() = default;

Decision Policy::decide(const NewTopic& topic, const Inquiry& inquiry) const {
  DecisionBuilder builder(parts_->options, inquiry);
  return decide_creation(topic, nullptr, parts_->chain, builder);
}

Decision Policy::decide(const ConfigChange& change, const Inquiry& inquiry) const {
  DecisionBuilder builder(parts_->options, inquiry);
  return decide_change(change, parts_->chain, builder);
}

Decision Policy::decide(const Resize& resize, const Inquiry& inquiry) const {
  DecisionBuilder builder(parts_->options, inquiry);
  return decide_resize(resize, builder);
}

Profile Policy::profile(const Inquiry& inquiry) const {
  return DecisionBuilder(parts_->options, inquiry).profile();
}

bool Policy::is_reconciler(const Caller& caller) const {
  const Options& options = parts_->options;
  return match_any(options.reconciler_client_ids, caller.client_id).match == Match::yes ||
         (caller.principal &&
          match_any(options.reconciler_principals, *caller.principal).match == Match::yes);
}

std::vector<std::string> Policy::supplied_keys(std::string_view topic, const Fact& described,
                                               const Inquiry& inquiry) const {
  DecisionBuilder builder(parts_->options, inquiry);
  const ConfigSet overrides = overrides_of(described);
  NewTopicDraft bare;
  shape_new_topic(select_rules(topic, builder), bare, builder);
  run_chain(parts_->chain, view_of(topic, overrides, &described, builder.profile()), bare.configs,
            builder);
  std::vector<std::string> supplied;
  for (const auto& [key, value] : overrides) {
    if (same_value(key, value, bare.configs.get(key))) supplied.push_back(key);
  }
  return supplied;
}

bool Policy::shapes_new_topics() const { return shapes_topics(parts_->chain, parts_->options); }

const Options& Policy::options() const { return parts_->options; }

}  // namespace topicgate::policy
