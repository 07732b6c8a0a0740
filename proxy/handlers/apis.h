#pragma once

#include "proxy/session/api_table.h"

namespace topicgate {

// Every API that topicgate looks into, with its handler.
[[nodiscard]] const ApiTable& handled_apis();

}  // namespace topicgate
