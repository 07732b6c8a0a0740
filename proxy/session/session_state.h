// The state that a session's two framers and its handlers share.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "codec/addresses.h"
#include "conf/settings.h"
#include "proxy/cluster/destination.h"
#include "proxy/cluster/directory.h"
#include "proxy/memory/account.h"
#include "proxy/net/flow.h"
#include "proxy/observe/counters.h"
#include "proxy/session/api_table.h"
#include "proxy/session/login.h"
#include "proxy/session/reply_queue.h"
#include "proxy/session/scheduler.h"
#include "proxy/session/versions.h"

namespace topicgate {

struct HandlerServices;
struct Identities;

// What all the sessions of one worker share.
struct SessionContext {
  std::shared_ptr<const conf::Settings> settings;  // a reload replaces it
  const ApiTable& apis;
  Directory& directory;
  HandlerServices& handlers;
  Account& account;
  Counters& counters;
  BufferPool& buffers;
  codec::Readdress advertise;                    // gives the address that clients are told
  std::shared_ptr<const Identities> identities;  // a reload replaces them too

  // Remembers where the broker is, and puts our address in its place.
  void replace_address(codec::Endpoint& endpoint) const {
    directory.learn(endpoint.node_id, {endpoint.host, static_cast<std::uint16_t>(endpoint.port)});
    advertise(endpoint);
  }
  [[nodiscard]] codec::Readdress readdress() const {
    return [this](codec::Endpoint& endpoint) {
      replace_address(endpoint);
      counters.endpoints_rewritten.add();
    };
  }
};

// Why a connection cannot go on. A handler may throw it.
class Failure : public std::runtime_error {
 public:
  Failure(CloseReason why, const std::string& text) : std::runtime_error(text), reason(why) {}
  CloseReason reason;
};

struct CollectedFrame {
  codec::Bytes bytes;
  Charge charge;
};

struct SessionState {
  SessionContext& context;
  Scheduler& scheduler;
  Holding holding;
  Flow requests;
  Flow replies;
  std::string client_address;

  std::optional<Destination> destination;  // set once the broker can take requests
  ReplyQueue pending;
  Login login;
  BrokerVersions versions;
  std::vector<std::pair<std::type_index, std::shared_ptr<void>>> locals;
  bool served = false;                 // the broker has answered more than a login
  std::optional<Failure> failure;      // the first one
  std::unique_ptr<Exchange> exchange;  // last, as its handler refers to the rest

  // What a handler remembers from one request of this session to the next.
  template <class Memory>
  [[nodiscard]] Memory* find_local() const {
    for (const auto& [type, memory] : locals) {
      if (type == typeid(Memory)) return static_cast<Memory*>(memory.get());
    }
    return nullptr;
  }
  template <class Memory>
  void forget_local() {
    std::erase_if(locals, [](const auto& local) { return local.first == typeid(Memory); });
  }
  template <class Memory>
  [[nodiscard]] Memory& local() {
    if (Memory* found = find_local<Memory>()) return *found;
    const auto memory = std::make_shared<Memory>();
    locals.emplace_back(typeid(Memory), memory);
    return *memory;
  }

  // Charges the memory. If there is not enough, the session is queued, and woken when it should
  // retry.
  [[nodiscard]] Grant charge_or_queue(Charge& charge, std::size_t bytes, std::size_t expected = 0) {
    const Grant grant = charge.add(bytes, expected);
    if (grant == Grant::short_of_room && holding.queue_for(bytes, expected, scheduler.waker())) {
      context.counters.hit(Limit::collected_total_bytes);
    }
    return grant;
  }

  // Audit mode blocks nothing.
  [[nodiscard]] bool only_observes(codec::Api api, const conf::Settings& settings) const {
    const ApiRow* row = settings.audit_only ? context.apis.find(api) : nullptr;
    return (row != nullptr && row->judged) || context.apis.only_records(api, settings);
  }

  Step fail(CloseReason reason, const std::string& text) {
    if (!failure) failure.emplace(reason, text);
    return Step::hold();
  }
  // Also waits for the client to read, or answers that need no broker could pile up without end.
  [[nodiscard]] bool owes_no_reply() const {
    return pending.empty() && replies.between_steps() && !replies.backlogged();
  }
};

// A TLS record starts with its type, 20 to 23, and the major version, 3.
[[nodiscard]] inline bool looks_like_tls(codec::ByteView size_prefix) {
  return size_prefix[0] >= 20 && size_prefix[0] <= 23 && size_prefix[1] == 3;
}

}  // namespace topicgate
