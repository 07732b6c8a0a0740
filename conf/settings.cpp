#include "conf/settings.h"

namespace topicgate::conf {

Route UpstreamSettings::route_to(const Address& advertised) const {
  const auto mapped = address_map.find({canonical_host(advertised.host), advertised.port});
  return {advertised, mapped == address_map.end() ? advertised : mapped->second};
}

}  // namespace topicgate::conf
