#include "proxy/handlers/shared/dlq_lookup.h"

#include <chrono>

#include "codec/errors.h"
#include "proxy/client/groups.h"
#include "proxy/handlers/services/services.h"
#include "proxy/handlers/shared/lookup.h"
#include "proxy/handlers/shared/own_request.h"

namespace topicgate {
namespace {

// Half of the 30 s that Kafka's admin client waits.
constexpr std::chrono::seconds own_reading_timeout{15};

std::size_t memory_of(const policy::Fact& fact) {
  constexpr std::size_t bytes_per_use = 160;
  std::size_t bytes = 0;
  for (const auto& [group, use] : fact.dlq_uses)
    bytes += bytes_per_use + group.size() + use.topic.size();
  return bytes;
}

Task<policy::Fact> read_as_caller(Exchange& exchange) {
  const codec::ListConfigResourcesRequest request = configured_groups_request();
  auto groups = co_await ask(exchange, codec::Api::list_config_resources, request);
  if (!groups) co_return policy::Fact();
  DlqListing listing(std::move(*groups));
  for (auto next = listing.next_request(); next; next = listing.next_request()) {
    const std::size_t before = exchange.charged();
    const auto reply = co_await ask(exchange, codec::Api::describe_configs, *next);
    if (!reply) co_return policy::Fact{codec::error::unsupported_version};
    const std::size_t size = exchange.charged() - std::min(before, exchange.charged());
    co_await exchange.compute(size, [&] { listing.take(*reply); });
    exchange.release(size);
  }
  co_return std::move(listing).finish();
}

Task<policy::Fact> read_by_own_login(Exchange& exchange) {
  using Clock = std::chrono::steady_clock;
  // The broker disconnects a caller who has not logged in, so such a caller cannot trigger a
  // reading.
  if (!exchange.state().served) co_await look_up_brokers(exchange);
  const auto reading = exchange.services().own_dlq_reader->read(exchange.waker());
  const Clock::time_point deadline = Clock::now() + own_reading_timeout;
  while (reading.wait_for(Clock::duration::zero()) != std::future_status::ready) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0) co_return policy::Fact{codec::error::request_timed_out};
    co_await exchange.wait_for_wake(left);
  }
  policy::Fact fact;
  co_await exchange.compute(memory_of(reading.get()), [&] { fact = reading.get(); });
  co_return fact;
}

}  // namespace

Task<policy::Fact> look_up_dlq_uses(Exchange& exchange) {
  policy::Fact fact{codec::error::unsupported_version};
  if (exchange.settings().upstream.own_lookups) fact = co_await read_by_own_login(exchange);
  if (fact.error_code != codec::error::none) {
    policy::Fact callers = co_await read_as_caller(exchange);
    if (callers.error_code != codec::error::none) callers.dlq_uses.merge(fact.dlq_uses);
    fact = std::move(callers);
  }
  co_await exchange.charge(memory_of(fact));
  co_return fact;
}

}  // namespace topicgate
