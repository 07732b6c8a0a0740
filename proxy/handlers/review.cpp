#include "proxy/handlers/review.h"

#include <numeric>
#include <set>

#include "proxy/handlers/services.h"

namespace topicgate {

Review::Review(Exchange& exchange, bool validate_only)
    : exchange_(exchange),
      audit_(exchange.services().audit),
      request_{.client_address = exchange.state().client_address,
               .caller = exchange.caller(),
               .api = exchange.api(),
               .version = exchange.version(),
               .audit_only = exchange.settings().audit_only,
               .validate_only = validate_only} {}

Review::~Review() {
  while (decided_ && recorded_ < verdicts_.size()) audit_.record(request_, verdicts_[recorded_++]);
}

void Review::add(policy::ResourceKind kind, std::string name) {
  constexpr std::size_t bytes_per_verdict = 1024;
  exchange_.charge(bytes_per_verdict);
  verdicts_.push_back({.kind = kind, .name = std::move(name)});
}

Task<> Review::decide(const Decide& decide) {
  co_await facts_.prepare();
  const policy::Inquiry inquiry = facts_.inquiry();
  std::vector<std::size_t> undecided(verdicts_.size());
  std::iota(undecided.begin(), undecided.end(), 0);
  while (!undecided.empty()) {
    std::set<policy::Need> needs;
    for (const std::size_t index : std::exchange(undecided, {})) {
      policy::Decision& decision = verdicts_[index].decision = decide(index, inquiry);
      if (!decision.needs.empty()) undecided.push_back(index);
      needs.insert(decision.needs.begin(), decision.needs.end());
      co_await exchange_.yield();
    }
    co_await facts_.fetch(needs);
  }
  decided_ = true;
}

Task<> Review::record() {
  while (recorded_ < verdicts_.size()) {
    audit_.record(request_, verdicts_[recorded_++]);
    co_await exchange_.yield();
  }
}

policy::Decision refusal(std::string decided_by, std::int16_t error_code, std::string message) {
  return {.outcome = policy::Outcome::refused,
          .error_code = error_code,
          .message = std::move(message),
          .decided_by = {std::move(decided_by)}};
}

std::string explain_broker_refusal(const Verdict& verdict) {
  std::string message = verdict.answer->message.value_or("");
  if (!verdict.rewritten()) return message;
  if (!message.empty()) message += message.ends_with('.') ? " " : ". ";
  return message + policy::describe_changes(verdict.decision);
}

}  // namespace topicgate
