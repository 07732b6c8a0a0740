#pragma once

#include "interceptors/model/facts.h"
#include "proxy/session/exchange.h"

namespace topicgate {

// Which groups name which DLQ, read afresh: by topicgate's own login under upstream.lookups=own,
// and with the caller's rights otherwise, or where that did not see every group.
Task<policy::Fact> look_up_dlq_uses(Exchange& exchange);

}  // namespace topicgate
