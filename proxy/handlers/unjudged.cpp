// Audit mode blocks nothing, so a request that is past a limit goes on, and the audit says so.
#include <fmt/core.h>

#include "proxy/handlers/handlers.h"
#include "proxy/handlers/services.h"

namespace topicgate {

void report_unjudged(SessionState& state, const RequestHead& head, std::string_view cause) {
  const AuditedRequest request{.client_address = state.client_address,
                               .caller = {std::string(head.client_id), state.login.principal()},
                               .api = head.api,
                               .version = head.version,
                               .audit_only = true};
  Verdict verdict{.kind = policy::ResourceKind::broker, .sent = true};
  verdict.decision.warnings.push_back(
      fmt::format("topicgate could not judge this request and forwarded it: {}.", cause));
  verdict.delivery_unknown = true;
  state.context.handlers.audit.record(request, verdict);
}

}  // namespace topicgate
