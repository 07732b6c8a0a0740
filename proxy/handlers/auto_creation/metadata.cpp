// A Metadata request for a missing topic makes the broker create it, which bypasses the policy. So
// the request goes on without that permission, and its reply shows which topics are missing.
#include <algorithm>
#include <set>
#include <vector>

#include "codec/auto_creation_flag.h"
#include "codec/errors.h"
#include "codec/metadata_rewriter.h"
#include "proxy/handlers/auto_creation/auto_create.h"
#include "proxy/handlers/auto_creation/handlers.h"
#include "proxy/session/zone.h"

namespace topicgate {
namespace {

// A reply up to this size waits for the creations, and shows their outcome. A larger one streams.
constexpr std::size_t largest_held_metadata = 64 * std::size_t{1024};
// Any further missing topics are left for the client's next request.
constexpr std::size_t most_missing_topics = 10'000;
constexpr std::size_t room_per_missing_topic = 8192;
constexpr std::size_t skim_speedup = 8;     // over decoding
constexpr std::size_t bytes_per_name = 96;  // beside its text

// What the last reply on this connection could not show, because it had already been sent.
struct UnreportedFailures {
  std::set<std::string, std::less<>> topics;
  std::optional<Account::Lease> lease;
};

// To look at a large reply costs five times as much as to splice it, and clients ask for the same
// topics again and again. A topic that has gone makes the reply shorter. So a reply of the same
// size as one that lacked nothing is forwarded unparsed, though not for ever: another topic may
// have grown by just as much.
struct CompleteReply {
  static constexpr int most_unseen = 7;

  std::size_t request_hash = 0;
  std::int32_t size = 0;
  int unseen = 0;
};

std::size_t hash_of_request(codec::ByteView frame) {
  constexpr std::size_t through_correlation_id = 12;
  frame = frame.subspan(through_correlation_id);
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(frame.data()), frame.size()});
}

// Kafka's own topics need the broker's settings, and FindCoordinator creates them.
bool is_created_by_coordinator(std::string_view topic) {
  return topic == "__consumer_offsets" || topic == "__transaction_state" ||
         topic == "__share_group_state";
}

class MetadataExchange {
 public:
  explicit MetadataExchange(Exchange& exchange) : exchange_(exchange) {}

  Task<> handle() {
    std::optional<codec::AutoCreationFlag> flag;
    co_await exchange_.compute(exchange_.frame().size() / skim_speedup, [&] {
      flag = codec::find_auto_creation_flag(exchange_.frame());
      if (flag) request_hash_ = hash_of_request(exchange_.frame());
    });
    if (!flag) throw exchange_.malformed_request();
    const conf::Settings& settings = exchange_.settings();
    codec::Bytes frame = exchange_.take_frame();
    if (flag->would_create && !settings.audit_only &&
        settings.auto_create != conf::AutoCreate::passthrough) {
      broker_version_ = codec::clear_auto_creation_flag(frame, *flag);
    }
    add_zone(frame, settings.zone);
    if (!flag->would_create) co_return exchange_.relay(std::move(frame));

    // In audit mode nothing is created, so there is nothing to wait for.
    const std::size_t largest_held =
        settings.audit_only ? 0 : std::min(largest_held_metadata, exchange_.room() / 4);
    const OnMissing note = std::bind_front(&MetadataExchange::note_missing, this);
    codec::MetadataRewriter streamed({broker_version_, exchange_.version(),
                                      exchange_.state().context.readdress(), note, 0,
                                      unseen_size()});
    const auto held =
        co_await exchange_.round_trip_or_stream(std::move(frame), largest_held, streamed);
    if (held) {
      rewrite(rewriter([](codec::Endpoint&) {}, note), *held);
    } else {
      remember(streamed.reply_size());
    }

    std::ranges::sort(missing_);
    missing_.erase(std::unique(missing_.begin(), missing_.end()), missing_.end());
    const AutoCreationResult result = co_await auto_create(exchange_, missing_);
    held ? answer(*held, result) : keep_for_next_reply(result);
    if (result.report.stall) throw Failure(*result.report.stall);
  }

 private:
  using OnMissing = decltype(codec::MetadataRewriter::Plan::on_missing);

  [[nodiscard]] codec::MetadataRewriter rewriter(codec::Readdress readdress, OnMissing on_missing,
                                                 std::int32_t throttle_time_ms = 0) const {
    return codec::MetadataRewriter({broker_version_, exchange_.version(), std::move(readdress),
                                    std::move(on_missing), throttle_time_ms});
  }

  codec::Bytes rewrite(codec::MetadataRewriter&& rewriter, codec::ByteView reply) const {
    auto rewritten = codec::rewrite_whole(std::move(rewriter), reply);
    if (!rewritten) throw Exchange::malformed_reply(codec::Api::metadata, broker_version_);
    return std::move(*rewritten);
  }

  [[nodiscard]] std::optional<std::int32_t> unseen_size() const {
    const auto* last = exchange_.state().find_local<CompleteReply>();
    const bool applies = last != nullptr && last->request_hash == request_hash_ &&
                         last->unseen < CompleteReply::most_unseen;
    return applies ? std::optional(last->size) : std::nullopt;
  }

  void remember(std::int32_t reply_size) {
    if (lacks_topics_) return exchange_.state().forget_local<CompleteReply>();
    const bool was_unseen = reply_size == unseen_size();
    auto& last = exchange_.state().local<CompleteReply>();
    last = {request_hash_, reply_size, was_unseen ? last.unseen + 1 : 0};
  }

  // Returns the error to show in a reply that cannot wait.
  std::int16_t note_missing(std::string_view topic) {
    lacks_topics_ = true;
    if (!is_created_by_coordinator(topic) && missing_.size() < most_missing_ &&
        exchange_.try_charge(bytes_per_name + topic.size())) {
      missing_.emplace_back(topic);
    }
    const auto* unreported = exchange_.state().find_local<UnreportedFailures>();
    return unreported != nullptr && unreported->topics.contains(topic)
               ? codec::error::topic_authorization_failed
               : codec::error::unknown_topic_or_partition;
  }

  void answer(codec::ByteView reply, const AutoCreationResult& result) {
    exchange_.state().forget_local<UnreportedFailures>();
    exchange_.answer(
        rewrite(rewriter(
                    exchange_.state().context.readdress(),
                    [&result](std::string_view topic) { return result.error_of(topic); },
                    result.report.throttle_time_ms),
                reply));
  }

  void keep_for_next_reply(const AutoCreationResult& result) {
    exchange_.state().forget_local<UnreportedFailures>();
    std::set<std::string, std::less<>> topics;
    std::size_t bytes = 0;
    for (const auto& [topic, error_code] : result.errors) {
      if (error_code != codec::error::topic_authorization_failed) continue;
      topics.insert(topic);
      bytes += bytes_per_name + topic.size();
    }
    if (topics.empty()) return;
    if (auto lease = exchange_.state().holding.account().lease(bytes)) {
      auto& unreported = exchange_.state().local<UnreportedFailures>();
      unreported.topics = std::move(topics);
      unreported.lease.emplace(std::move(*lease));
    }
  }

  Exchange& exchange_;
  std::int16_t broker_version_ = exchange_.version();
  const std::size_t most_missing_ =
      std::min(most_missing_topics, 1 + exchange_.room() / room_per_missing_topic);
  std::size_t request_hash_ = 0;
  bool lacks_topics_ = false;
  std::vector<std::string> missing_;
};

Task<> govern_metadata(Exchange& exchange) {
  MetadataExchange metadata(exchange);
  co_await metadata.handle();
}

}  // namespace

Handler choose_for_metadata(const SessionState& state, const RequestHead&) {
  return state.context.settings->auto_create == conf::AutoCreate::passthrough ? nullptr
                                                                              : govern_metadata;
}

}  // namespace topicgate
