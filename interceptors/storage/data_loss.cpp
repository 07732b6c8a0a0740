#include "interceptors/storage/data_loss.h"

#include <algorithm>

#include "interceptors/kafka/topic_keys.h"
#include "interceptors/kafka/values.h"
#include "interceptors/text/utf8.h"

namespace topicgate::policy {
namespace {

// Each of these gives the reason; empty if the topic keeps as much as before.
using FindLoss = std::string(std::string_view key, std::string_view before, std::string_view after);

std::string retention_loss(std::string_view key, std::string_view before, std::string_view after) {
  if (magnitude(key, after) >= magnitude(key, before)) return {};
  return fmt::format("{} would go down from {} to {}", key,
                     parse_integer(before) < 0 ? "unlimited" : before, excerpt(trim(after)));
}

std::string cleanup_loss(std::string_view key, std::string_view before, std::string_view after) {
  for (const std::string_view item : {"compact", "delete"}) {
    if (std::ranges::count(list_items(after), item) >
        std::ranges::count(list_items(before), item)) {
      return fmt::format("{} would gain {}", key, item);
    }
  }
  return {};
}

std::string tiering_loss(std::string_view key, std::string_view before, std::string_view after) {
  if (!is_true(before) || is_true(after)) return {};
  return fmt::format("turning off {} would delete the remote data", key);
}

struct Safeguard {
  std::string_view key;
  std::string_view keeps_all;  // the value that is safe whatever came before
  FindLoss* find_loss;
};

}  // namespace

std::vector<DataLoss> find_data_loss(TopicDraft& topic) {
  std::vector<DataLoss> losses;
  for (const auto& [key, keeps_all, find_loss] : {Safeguard{"retention.ms", "-1", retention_loss},
                                                  {"retention.bytes", "-1", retention_loss},
                                                  {keys::cleanup_policy, "", cleanup_loss},
                                                  {keys::remote_storage, "true", tiering_loss}}) {
    if (!topic.touches(key) || same_value(key, topic.own(key), keeps_all) || !topic.changes(key))
      continue;
    const auto before = topic.value(key, Moment::before);
    const auto after = topic.value(key);
    if (!before) continue;
    std::string reason =
        after ? find_loss(key, *before, *after)
              : fmt::format("{} would go back to the cluster's default, which could not be read",
                            key);
    if (!reason.empty()) losses.push_back({std::string(key), std::move(reason)});
  }
  return losses;
}

}  // namespace topicgate::policy
