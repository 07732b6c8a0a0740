// Fetches the facts that the policy asks for.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "interceptors/policy.h"
#include "proxy/session/exchange.h"

namespace topicgate {

// The facts of one request.
class FactFinder {
 public:
  explicit FactFinder(Exchange& exchange);

  // Takes topicgate's own reading of the profile. Just after the start, that means waiting for it.
  Task<> prepare();
  // Adds an answer, or the reason why there is none, for every need.
  Task<> fetch(const std::set<policy::Need>& needs);
  // Fetches all that Policy::profile() can use.
  Task<> fetch_profile();

  [[nodiscard]] policy::Inquiry inquiry() const {
    return {.caller = caller_, .facts = facts_, .own_profile = own_profile_.get()};
  }
  // Null unless they were looked up.
  [[nodiscard]] const policy::Fact* cluster_configs() const;

 private:
  Exchange& exchange_;
  const policy::Caller caller_;
  policy::Facts facts_;
  std::shared_ptr<const policy::Profile> own_profile_;
};

// The live brokers, which the directory learns too.
Task<std::map<std::int32_t, conf::Address>> look_up_brokers(Exchange& exchange);

}  // namespace topicgate
