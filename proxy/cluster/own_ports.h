// The ports on which topicgate listens. Connecting to one as if it were a broker would start an
// endless loop of connections.
#pragma once

#include <vector>

#include "conf/settings.h"
#include "proxy/net/socket.h"

namespace topicgate {

class OwnPorts {
 public:
  explicit OwnPorts(const conf::ListenerSettings& listener);

  [[nodiscard]] bool include(const SocketAddress& address) const;

 private:
  std::vector<std::uint16_t> ports_;
  conf::Address bound_;  // a literal
};

}  // namespace topicgate
