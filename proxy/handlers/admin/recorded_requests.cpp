// The requests that audit.scope=all records and the policy does not judge. Both the request and its
// reply pass byte for byte.
#include <algorithm>
#include <chrono>

#include "codec/summary.h"
#include "proxy/audit/recorded_items.h"
#include "proxy/handlers/admin/handlers.h"
#include "proxy/handlers/shared/review.h"

namespace topicgate {
namespace {

// A consumer that assigns its own partitions sends the same commit as a tool that resets a group's
// offsets. The difference is that the consumer commits repeatedly.
struct CommitStreak {
  static constexpr int longest_recorded = 10;
  static constexpr std::chrono::hours longest_gap{1};

  std::size_t group_hash = 0;
  std::chrono::steady_clock::time_point last;
  int length = 0;

  void extend(const std::string& group) {
    const auto now = std::chrono::steady_clock::now();
    const std::size_t hash = std::hash<std::string>()(group);
    if (std::exchange(group_hash, hash) != hash || now - last > longest_gap) length = 0;
    length = std::min(length, longest_recorded) + 1;
    last = now;
  }
};

// Short entries cost more time than their bytes suggest, so the time is estimated from the memory.
constexpr std::size_t memory_per_wire_byte = 16;

// A summary, the part of it that is being made into a record, and the records.
std::size_t memory_for(codec::SummarySize size) {
  return 2 * size.memory + size.entries * sizeof(Verdict);
}

Task<> record_items(Exchange& exchange, std::vector<std::string> warnings) {
  const codec::Api api = exchange.api();
  const std::int16_t version = exchange.version();
  const std::size_t size = exchange.frame().size();
  std::size_t memory = 0;
  co_await exchange.compute(
      size, [&] { memory = memory_for(codec::measure_request_summary(exchange.frame())); });
  co_await exchange.charge(size + memory);
  const codec::Bytes request = exchange.frame();
  std::optional<RecordedItems> items;
  co_await exchange.compute(memory / memory_per_wire_byte,
                            [&] { items = recorded_items(api, version, request, nullptr); });
  if (!items) throw exchange.malformed_request();
  // From here on, a disconnect is recorded too.
  Review review(exchange, items->validate_only);
  review.adopt(std::move(items->verdicts));

  codec::UnchangedReply unchanged;
  std::optional<codec::Bytes> reply =
      co_await exchange.round_trip_or_stream(exchange.take_frame(), exchange.room() / 3, unchanged);
  const codec::Bytes unread;
  const codec::Bytes* told = reply ? &*reply : &unread;
  std::size_t more = 0;
  co_await exchange.compute(told->size(), [&] {
    more = memory_for(codec::measure_response_summary(*told, api, version));
  });
  if (!exchange.try_charge(more)) told = &unread;
  co_await exchange.compute((memory + more) / memory_per_wire_byte, [&] {
    review.adopt(recorded_items(api, version, request, told).value_or(RecordedItems()).verdicts);
    for (Verdict& verdict : review.verdicts()) verdict.decision.warnings = warnings;
  });
  co_await review.record();
  if (reply) exchange.answer(std::move(*reply));
}

}  // namespace

Task<> record_request(Exchange& exchange) { return record_items(exchange, {}); }

Task<> record_offset_commit(Exchange& exchange) {
  const codec::CommitHead head = codec::read_commit_head(exchange.frame());
  if (head.generation >= 0) co_return exchange.relay(exchange.take_frame());
  auto& streak = exchange.state().local<CommitStreak>();
  streak.extend(head.group_id);
  if (streak.length > CommitStreak::longest_recorded)
    co_return exchange.relay(exchange.take_frame());
  std::vector<std::string> warnings;
  if (streak.length == CommitStreak::longest_recorded) {
    warnings.emplace_back(
        "This connection keeps committing for one group, as a consumer does. Its further commits "
        "for that group are not recorded.");
  }
  co_await record_items(exchange, std::move(warnings));
}

}  // namespace topicgate
