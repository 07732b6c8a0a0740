// The handler of every admin request that is a list of items which succeed or fail separately.
//
// A refused item is taken out of the request and merged back into the reply. The request goes to
// the broker even if it is then empty: order needs no special case, and a caller who has not logged
// in is cut off by the broker instead of reading the policy's messages.
#pragma once

#include <algorithm>
#include <concepts>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "codec/errors.h"
#include "proxy/handlers/review.h"

namespace topicgate {

using ItemKey = std::pair<policy::ResourceKind, std::string_view>;

// The defaults of a shape whose items are topics, and whose results have one error each.
struct TopicItems {
  static constexpr bool allows_repeats = false;
  static ItemKey key(const auto& named) { return {policy::ResourceKind::topic, named.name}; }
  static void apply(const policy::Decision&, auto&) {}
  // For each item of a request that was enforced, and more than a validation.
  static void on_settled(const Verdict&, HandlerServices&) {}
  static BrokerAnswer answer_of(const auto& result) {
    return {result.error_code, result.error_message};
  }
  static void reword(auto& result, const std::string& text) { result.error_message = text; }
};

// How one API spells its items and results.
template <class Shape>
concept ItemShape = requires(typename Shape::Request request, typename Shape::Reply reply,
                             const policy::Decision& decision, const std::string& text) {
  // The kind and name by which clients match an item and its result.
  { Shape::key(Shape::items(request).front()) } -> std::same_as<ItemKey>;
  { Shape::key(Shape::results(reply).front()) } -> std::same_as<ItemKey>;
  // Whether a broker takes one key twice.
  { Shape::allows_repeats } -> std::convertible_to<bool>;
  Shape::to_policy(Shape::items(request).front(), codec::Api{});
  Shape::apply(decision, Shape::items(request).front());  // writes a rewrite into the item
  Shape::results(reply).push_back(
      Shape::refuse(Shape::items(request).front(), decision.error_code, text));
  { Shape::answer_of(Shape::results(reply).front()) } -> std::same_as<BrokerAnswer>;
  Shape::reword(Shape::results(reply).front(), text);
};

template <ItemShape Shape>
class ItemRequest {
 public:
  explicit ItemRequest(Exchange& exchange)
      : exchange_(exchange),
        request_(exchange.decode_request<Request>()),
        items_(std::exchange(Shape::items(request_.body), {})),
        review_(exchange, validate_only()) {}

  Task<> handle() {
    co_await decide();
    const bool enforce = !exchange_.settings().audit_only;
    for (std::size_t index = 0; index < items_.size(); ++index) {
      Verdict& verdict = review_.verdicts()[index];
      verdict.sent = !enforce || !verdict.refused();
      if (enforce && verdict.sent) {
        Shape::apply(verdict.decision,
                     Shape::items(request_.body).emplace_back(std::move(items_[index])));
      }
      co_await exchange_.yield();
    }
    // What was checked is what is sent, so the client's own bytes go out in audit mode alone.
    const codec::Bytes sent = enforce ? codec::encode_request(request_.header, request_.body)
                                      : std::move(exchange_.frame().bytes);
    const codec::Bytes reply = co_await exchange_.round_trip(sent);
    co_await exchange_.yield();
    auto response = Exchange::decode_reply<Reply>(reply, exchange_.api(), exchange_.version());
    const bool reworded = co_await take_answers(response.body);
    const bool merged = enforce && merge_refusals(response.body);
    if (enforce && !validate_only()) {
      for (const Verdict& verdict : review_.verdicts())
        Shape::on_settled(verdict, exchange_.services());
    }
    co_await review_.record();
    if (enforce && (reworded || merged)) {
      exchange_.answer(response);
    } else {
      exchange_.answer(reply);
    }
  }

 private:
  using Request = typename Shape::Request;
  using Reply = typename Request::Reply;
  using Items = std::remove_reference_t<decltype(Shape::items(std::declval<Request&>()))>;

  [[nodiscard]] bool validate_only() const {
    if constexpr (requires { request_.body.validate_only; }) return request_.body.validate_only;
    return false;
  }

  Task<> decide() {
    // Reserved, since the keys of `copies_` point into the verdicts.
    review_.verdicts().reserve(items_.size());
    for (const auto& item : items_) {
      const auto [kind, name] = Shape::key(item);
      review_.add(kind, std::string(name));
      copies_[{kind, review_.verdicts().back().name}].push_back(review_.verdicts().size() - 1);
      co_await exchange_.yield();
    }
    const Review::Decide decide_item = [this](std::size_t index, const policy::Inquiry& inquiry) {
      return exchange_.settings().policy->decide(Shape::to_policy(items_[index], exchange_.api()),
                                                 inquiry);
    };
    co_await review_.decide(decide_item);
    if (!Shape::allows_repeats) refuse_repeats();
  }

  // A broker applies no copy of a repeated item, so taking one out would make the other valid.
  void refuse_repeats() {
    std::vector<Verdict>& verdicts = review_.verdicts();
    for (const auto& [key, indexes] : copies_) {
      const auto refused = [&](std::size_t index) { return verdicts[index].refused(); };
      if (indexes.size() == 1 || std::ranges::none_of(indexes, refused)) continue;
      for (const std::size_t index : indexes) {
        verdicts[index].decision = refusal("duplicate", codec::error::invalid_request,
                                           "The request names this resource more than once.");
      }
    }
  }

  // True if a message was changed.
  Task<bool> take_answers(Reply& reply) {
    bool reworded = false;
    for (auto& result : Shape::results(reply)) {
      const auto copies = copies_.find(Shape::key(result));
      if (copies == copies_.end()) continue;
      Verdict& first = review_.verdicts()[copies->second.front()];
      if (first.answer) continue;
      for (const std::size_t index : copies->second) {
        Verdict& verdict = review_.verdicts()[index];
        if (verdict.sent) verdict.answer = Shape::answer_of(result);
      }
      if (first.rewritten() && first.answer->error_code != codec::error::none) {
        Shape::reword(result, explain_broker_refusal(first));
        reworded = true;
      }
      co_await exchange_.yield();
    }
    for (Verdict& verdict : review_.verdicts()) {
      if (verdict.sent && !verdict.answer) verdict.answer = {std::nullopt};
    }
    co_return reworded;
  }

  // True if there were any. Some clients fail a whole call on a second result for one key.
  bool merge_refusals(Reply& reply) {
    auto& results = Shape::results(reply);
    const std::size_t from_broker = results.size();
    for (const auto& [key, indexes] : copies_) {
      for (const std::size_t index : indexes) {
        const Verdict& verdict = review_.verdicts()[index];
        if (!verdict.refused() || (index != indexes.front() && !Shape::allows_repeats)) continue;
        results.push_back(
            Shape::refuse(items_[index], verdict.decision.error_code, verdict.decision.message));
      }
    }
    if (results.size() == from_broker) return false;
    sort_as_requested(results);
    return true;
  }

  template <class Result>
  void sort_as_requested(std::vector<Result>& results) const {
    std::multimap<std::size_t, Result> by_position;
    for (Result& result : results) {
      const auto copies = copies_.find(Shape::key(result));
      by_position.emplace(copies == copies_.end() ? items_.size() : copies->second.front(),
                          std::move(result));
    }
    results.clear();
    for (auto& [position, result] : by_position) results.push_back(std::move(result));
  }

  Exchange& exchange_;
  codec::Request<Request> request_;  // its items are put back as they are allowed
  Items items_;
  Review review_;
  std::map<ItemKey, std::vector<std::size_t>> copies_;
};

template <ItemShape Shape>
Task<> judge_items(Exchange& exchange) {
  ItemRequest<Shape> request(exchange);
  co_await request.handle();
}

// Gives the configs that a decision has, and keeps the unknown tags of those that stay.
template <class Config>
void replace_configs(std::vector<Config>& configs, const policy::Decision& decision) {
  std::map<std::string, codec::Tags> tags;
  for (Config& config : configs) {
    if (!config.tags.empty()) tags[config.name] = std::move(config.tags);
  }
  configs.clear();
  for (const policy::ConfigEntry& entry : decision.configs) {
    Config& config = configs.emplace_back(Config{.name = entry.key, .value = entry.value});
    if constexpr (requires { config.config_operation; }) {
      config.config_operation = static_cast<std::int8_t>(entry.operation);
    }
    if (auto kept = tags.extract(entry.key)) config.tags = std::move(kept.mapped());
  }
}

template <class Assignment>
[[nodiscard]] std::vector<std::int32_t> replica_counts(const std::vector<Assignment>& assignments) {
  std::vector<std::int32_t> counts;
  counts.reserve(assignments.size());
  for (const Assignment& assignment : assignments) {
    counts.push_back(static_cast<std::int32_t>(assignment.broker_ids.size()));
  }
  return counts;
}

}  // namespace topicgate
