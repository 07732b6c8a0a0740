// The whole policy: the operator's rules, the chain and the validators, as pure functions.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "interceptors/model/decision.h"
#include "interceptors/model/inquiry.h"
#include "interceptors/model/item.h"
#include "interceptors/model/profile.h"

namespace topicgate::policy {

struct Options;
struct Stages;

// Immutable, and safe to share between threads.
class Policy {
 public:
  explicit Policy(Options options);
  ~Policy();

  [[nodiscard]] Decision decide(const NewTopic& topic, const Inquiry& inquiry) const;
  [[nodiscard]] Decision decide(const ConfigChange& change, const Inquiry& inquiry) const;
  [[nodiscard]] Decision decide(const Resize& resize, const Inquiry& inquiry) const;
  [[nodiscard]] Decision decide(const Removal& removal, const Inquiry& inquiry) const;
  [[nodiscard]] Decision decide(const FeatureUpdate& update, const Inquiry& inquiry) const;

  // False if no setting could refuse a removal of this kind, whatever its topic.
  [[nodiscard]] bool judges(const Removal& kind) const;

  // What is known about the cluster without a further look-up. The sources, in order, are the
  // operator's settings, topicgate's own reading, the facts of `inquiry`, and the saved profile.
  [[nodiscard]] Profile profile(const Inquiry& inquiry) const;

  // Whether the reconciler.* settings select `caller`. An unknown principal matches no regex.
  [[nodiscard]] bool is_reconciler(const Caller& caller) const;
  // The keys that the topic sets to the value that the policy would supply. It asks for no facts.
  [[nodiscard]] std::vector<std::string> supplied_keys(std::string_view topic,
                                                       const Fact& described,
                                                       const Inquiry& inquiry) const;

  // False when neither the chain nor a rule could change or refuse a new topic.
  [[nodiscard]] bool shapes_new_topics() const;
  [[nodiscard]] const Options& options() const;
  [[nodiscard]] const Stages& stages() const;  // for use inside this library

 private:
  struct Parts;
  std::unique_ptr<const Parts> parts_;
};

}  // namespace topicgate::policy
