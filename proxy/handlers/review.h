// The verdicts on one request's items, from the decision to the audit record.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "interceptors/policy.h"
#include "proxy/audit/audit.h"
#include "proxy/handlers/lookup.h"
#include "proxy/session/exchange.h"

namespace topicgate {

class Review {
 public:
  using Decide = std::function<policy::Decision(std::size_t index, const policy::Inquiry&)>;

  Review(Exchange& exchange, bool validate_only);
  Review(const Review&) = delete;
  Review& operator=(const Review&) = delete;
  // Records what is left, which is how a disconnect gets into the audit.
  ~Review();

  void add(policy::ResourceKind kind, std::string name);
  // Decides every item that was added, and looks up the facts that the policy asks for.
  Task<> decide(const Decide& decide);
  // Call it once the verdicts hold the broker's answers.
  Task<> record();

  [[nodiscard]] std::vector<Verdict>& verdicts() { return verdicts_; }
  [[nodiscard]] FactFinder& facts() { return facts_; }

 private:
  Exchange& exchange_;
  Audit& audit_;
  const AuditedRequest request_;
  FactFinder facts_{exchange_};
  std::vector<Verdict> verdicts_;
  std::size_t recorded_ = 0;
  bool decided_ = false;
};

[[nodiscard]] policy::Decision refusal(std::string decided_by, std::int16_t error_code,
                                       std::string message);

// The broker's own words, and after them what the policy had changed.
[[nodiscard]] std::string explain_broker_refusal(const Verdict& verdict);

}  // namespace topicgate
