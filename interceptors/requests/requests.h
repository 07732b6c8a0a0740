// The order of the stages, for each kind of item.
#pragma once

#include <string_view>

#include "interceptors/chain/chain.h"
#include "interceptors/rules/rule_set.h"

namespace topicgate::policy {

// The rules and the chain, compiled from the options. They refer to the options.
struct Stages {
  explicit Stages(const Options& options)
      : rules(make_rule_set(options)), chain(make_chain(options)) {}

  [[nodiscard]] bool shape_topics() const { return is_active(chain) || !rules.empty(); }

  RuleSet rules;
  Chain chain;
};

// `scanned` is null, except in a scan: there it describes the topic.
[[nodiscard]] Decision decide_item(const NewTopic& item, const Stages& stages,
                                   DecisionBuilder& builder, const Fact* scanned = nullptr);
[[nodiscard]] Decision decide_item(const ConfigChange& item, const Stages& stages,
                                   DecisionBuilder& builder);
[[nodiscard]] Decision decide_item(const Resize& item, const Stages& stages,
                                   DecisionBuilder& builder);
[[nodiscard]] Decision decide_item(const Removal& item, const Stages& stages,
                                   DecisionBuilder& builder);
[[nodiscard]] Decision decide_item(const FeatureUpdate& item, const Stages& stages,
                                   DecisionBuilder& builder);

// True if the chain or the storage stage decides `key`, and the requested value does not conflict.
[[nodiscard]] bool is_left_to_chain(std::string_view key, const Chain& chain, TopicDraft& topic);

// A topic's own configs, as a request to create it.
[[nodiscard]] NewTopic as_new_topic(std::string_view name, const Fact& described);

// The keys that the described topic sets to the value that the policy would supply.
[[nodiscard]] std::vector<std::string> find_supplied_keys(std::string_view name,
                                                          const Fact& described,
                                                          const Stages& stages,
                                                          const Options& options,
                                                          const Inquiry& inquiry);

}  // namespace topicgate::policy
