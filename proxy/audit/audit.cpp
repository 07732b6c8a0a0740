#include "proxy/audit/audit.h"

namespace topicgate {

void Audit::record(const AuditedRequest& request, const Verdict& verdict) {
  if (verdict.noteworthy(request)) {
    const bool dropped = !writer_.write(audit_line(request, verdict));
    if (!dropping_.exchange(dropped) && dropped) {
      log_.limited(
          conf::LogLevel::error,
          "dropping audit records: stdout is not read, and audit.queue.max.bytes is reached");
    }
  }

  const policy::Decision& decision = verdict.decision;
  const std::scoped_lock lock(tally_mutex_);
  if (decision.decided_by.empty()) ++tally_[{"none", decision.outcome}];
  for (const std::string& name : decision.decided_by) ++tally_[{name, decision.outcome}];
}

Audit::Tally Audit::decisions() const {
  const std::scoped_lock lock(tally_mutex_);
  return tally_;
}

}  // namespace topicgate
