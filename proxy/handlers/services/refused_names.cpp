#include "proxy/handlers/services/refused_names.h"

#include <iterator>

#include "interceptors/kafka/topic_names.h"

namespace topicgate {

void RefusedNames::add(std::string_view name, Time now) {
  // An illegal name is never auto-created, and may be long.
  if (!policy::topic_name_fault(name).empty()) return;
  const std::scoped_lock lock(mutex_);
  if (const auto found = by_name_.find(name); found != by_name_.end()) erase(found->second);
  if (by_name_.size() == capacity) erase(oldest_first_.begin());
  oldest_first_.push_back({std::string(name), now});
  by_name_.emplace(oldest_first_.back().name, std::prev(oldest_first_.end()));
}

void RefusedNames::remove(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = by_name_.find(name); found != by_name_.end()) erase(found->second);
}

bool RefusedNames::renew(std::string_view name, Time now) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_name_.find(name);
  if (found == by_name_.end() || now - found->second->renewed >= lifetime) return false;
  found->second->renewed = now;
  oldest_first_.splice(oldest_first_.end(), oldest_first_, found->second);
  return true;
}

void RefusedNames::erase(std::list<Entry>::iterator entry) {
  by_name_.erase(entry->name);
  oldest_first_.erase(entry);
}

}  // namespace topicgate
