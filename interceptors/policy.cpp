#include "interceptors/policy.h"

#include "interceptors/options.h"
#include "interceptors/requests/requests.h"

namespace topicgate::policy {

struct Policy::Parts {
  explicit Parts(Options given) : options(std::move(given)), stages(options) {}

  Options options;
  Stages stages;  // refers to `options`
};

Policy::Policy(Options options) : parts_(std::make_unique<const Parts>(std::move(options))) {}

Policy::~Policy() = default;

Decision Policy::decide(const NewTopic& topic, const Inquiry& inquiry) const {
  DecisionBuilder builder(parts_->options, inquiry);
  return decide_item(topic, parts_->stages, builder);
}

Decision Policy::decide(const ConfigChange& change, const Inquiry& inquiry) const {
  DecisionBuilder builder(parts_->options, inquiry);
  return decide_item(change, parts_->stages, builder);
}

Decision Policy::decide(const Resize& resize, const Inquiry& inquiry) const {
  DecisionBuilder builder(parts_->options, inquiry);
  return decide_item(resize, parts_->stages, builder);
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
  Inquiry at_hand = inquiry;
  at_hand.may_ask = false;
  DecisionBuilder builder(parts_->options, at_hand);
  return find_supplied_keys(topic, described, parts_->stages, builder);
}

bool Policy::shapes_new_topics() const { return parts_->stages.shape_topics(); }

const Stages& Policy::stages() const { return parts_->stages; }

const Options& Policy::options() const { return parts_->options; }

}  // namespace topicgate::policy
