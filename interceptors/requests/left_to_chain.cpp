#include "interceptors/requests/requests.h"
#include "interceptors/storage/local_retention.h"

namespace topicgate::policy {

bool is_left_to_chain(std::string_view key, const Chain& chain, TopicDraft& topic) {
  DecisionBuilder& builder = topic.builder();
  if (key == keys::replication_factor) {
    return topic.is_new() &&
           (find_forcing(chain, topic, keys::diskless) != nullptr ||
            TopicView(topic, Moment::after).diskless()) &&
           diskless_has_one_replica(builder);
  }
  if (is_count(key)) return false;
  const auto own = topic.own(key);
  if (is_fitted_retention(key, topic)) return true;
  const Interceptor* forcing = find_forcing(chain, topic, key);
  if (forcing == nullptr) return false;
  return own ? same_value(key, own, forcing->traits().forced_value) : topic.is_new();
}

}  // namespace topicgate::policy
