#include "proxy/cli/shared/topic_filter.h"

#include <stdexcept>

namespace topicgate::cli {

bool TopicFilter::takes(const std::string& topic) const {
  const policy::Match match = regex ? regex->match(topic) : policy::Match::yes;
  if (match == policy::Match::gave_up)
    throw std::runtime_error("--topic: the regex reaches its limits on the name " + topic);
  return match == policy::Match::yes;
}

}  // namespace topicgate::cli
