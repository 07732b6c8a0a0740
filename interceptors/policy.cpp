#include "interceptors/policy.h"

#include <algorithm>

#include "interceptors/model/options.h"
#include "interceptors/requests/requests.h"
#include "interceptors/requests/rollout.h"

namespace topicgate::policy {

struct Policy::Parts {
  explicit Parts(Options given) : options(std::move(given)), stages(options) {}

  Decision decide(const auto& item, std::optional<std::string_view> topic,
                  const Inquiry& inquiry) const {
    return decide_with_waivers(options, inquiry, topic, [&](DecisionBuilder& builder) {
      return decide_item(item, stages, builder);
    });
  }

  Options options;
  Stages stages;  // refers to `options`
};

Policy::Policy(Options options) : parts_(std::make_unique<const Parts>(std::move(options))) {}

Policy::~Policy() = default;

Decision Policy::decide(const NewTopic& topic, const Inquiry& inquiry) const {
  return parts_->decide(topic, topic.name, inquiry);
}

Decision Policy::decide(const ConfigChange& change, const Inquiry& inquiry) const {
  if (change.kind != ResourceKind::topic) return parts_->decide(change, std::nullopt, inquiry);
  return parts_->decide(change, change.name, inquiry);
}

Decision Policy::decide(const Resize& resize, const Inquiry& inquiry) const {
  return parts_->decide(resize, resize.topic, inquiry);
}

Decision Policy::decide(const Removal& removal, const Inquiry& inquiry) const {
  return parts_->decide(removal, removal.topic, inquiry);
}

Decision Policy::decide(const FeatureUpdate& update, const Inquiry& inquiry) const {
  return parts_->decide(update, std::nullopt, inquiry);
}

bool Policy::judges(const Removal& kind) const {
  if (!kind.records_only && parts_->options.dlq_level == DlqLevel::strict) return true;
  const Action action = kind.records_only ? Action::truncate : Action::remove;
  return std::ranges::any_of(
      parts_->stages.rules, [action](const CompiledRule& rule) { return rule.applies_to(action); });
}

Profile Policy::profile(const Inquiry& inquiry) const {
  return known_profile(parts_->options, inquiry);
}

bool Policy::is_reconciler(const Caller& caller) const {
  const Options& options = parts_->options;
  return match_any(options.reconciler_client_ids, caller.client_id).match == Match::yes ||
         (caller.principal &&
          match_any(options.reconciler_principals, *caller.principal).match == Match::yes);
}

std::vector<std::string> Policy::supplied_keys(std::string_view topic, const Fact& described,
                                               const Inquiry& inquiry) const {
  return find_supplied_keys(topic, described, parts_->stages, parts_->options, inquiry);
}

bool Policy::shapes_new_topics() const { return parts_->stages.shape_topics(); }

const Stages& Policy::stages() const { return parts_->stages; }

const Options& Policy::options() const { return parts_->options; }

}  // namespace topicgate::policy
