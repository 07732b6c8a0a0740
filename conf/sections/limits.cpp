// What clients may use of memory, descriptors and time.
#include "conf/sections/sections.h"

namespace topicgate::conf::rows {
namespace {

// clang-format off
constexpr auto limit_rows = std::to_array<Setting>({
  {"max.connections", from(1), "10000", at_start,
   into<&Settings::limits, &Limits::connections>,
   "Client connections; lowered to fit the descriptor limit. One more is closed at once."},
  {"socket.request.max.bytes", from(1), "268435456", at_start,
   into<&Settings::limits, &Limits::request_bytes>,
   "The largest request. A larger one closes its connection."},
  {"collected.frame.max.bytes", from(1), "16777216", at_start,
   into<&Settings::limits, &Limits::collected_frame_bytes>,
   "The largest request that is held whole to be decoded. Produce never is."},
  {"collected.total.max.bytes", range(1, std::int64_t{1} << 40), "67108864", at_start,
   into<&Settings::limits, &Limits::collected_total_bytes>,
   "The memory of all such requests at one time, as they are held and once decoded."},
  {"max.in.flight.requests.per.connection", from(1), "1024", at_start,
   into<&Settings::limits, &Limits::requests_in_flight>,
   "Unanswered requests at which reading from a client pauses."},
  {"connection.setup.timeout.ms", from(1), "30000", at_start,
   into<&Settings::limits, &Limits::setup_timeout>,
   "Time for the PROXY header, the TLS handshake and the first request."},
  {"request.frame.timeout.ms", from(1), "60000", at_start,
   into<&Settings::limits, &Limits::frame_timeout>,
   "Time to finish a request once started. Time under back-pressure does not count."},
  {"connection.close.timeout.ms", from(1), "30000", at_start,
   into<&Settings::limits, &Limits::close_timeout>,
   "How long a half-closed connection may go without progress."},
});
// clang-format on

}  // namespace

Section limits() { return {"Limits", join({limit_rows})}; }

}  // namespace topicgate::conf::rows
