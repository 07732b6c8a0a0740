#include "proxy/session/zone.h"

#include <string>
#include <string_view>

namespace topicgate {
namespace {

// As Inkless finds it: at the start, or after a space, a comma or a bar.
bool has_marker(std::string_view client_id, std::string_view marker) {
  for (auto at = client_id.find(marker); at != std::string_view::npos;
       at = client_id.find(marker, at + 1)) {
    if (at == 0 || std::string_view(" ,|").find(client_id[at - 1]) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<codec::Bytes> head_with_zone(codec::ByteView frame_so_far,
                                           const codec::ClientId& client_id,
                                           const conf::ClientZone& zone) {
  if (zone.name.empty() || client_id.progress != codec::Progress::done) return std::nullopt;
  const std::string marker = zone.marker + '=';
  if (has_marker(client_id.text, marker)) return std::nullopt;
  const std::string separator = client_id.text.empty() ? "" : ",";
  return codec::extend_client_id(frame_so_far, client_id, separator + marker + zone.name);
}

void add_zone(codec::Bytes& frame, const conf::ClientZone& zone) {
  const codec::ClientId client_id = codec::read_client_id(frame);
  std::optional<codec::Bytes> zoned = head_with_zone(frame, client_id, zone);
  if (!zoned) return;
  const codec::ByteView rest = codec::ByteView(frame).subspan(client_id.end);
  zoned->insert(zoned->end(), rest.begin(), rest.end());
  frame = std::move(*zoned);
}

}  // namespace topicgate
