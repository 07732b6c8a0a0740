// What clients may use of memory, descriptors and time.
#include "conf/sections/sections.h"

namespace topicgate::conf::rows {
namespace {

// clang-format off
constexpr auto limit_rows = std::to_array<Setting>({
  {"max.connections", from(1), "10000", at_start,
   into<&Settings::limits, &Limits::connections>,
   "Client connections; lowered to fit the descriptor limit. One more is closed at once."},
  {"max.connections.per.ip", from(1), "", at_start,
   into<&Settings::limits, &Limits::connections_per_ip>,
   "Connections from one address, which is that of the PROXY header where there is one."},
  {"socket.request.max.bytes", from(1), "268435456", at_start,
   into<&Settings::limits, &Limits::request_bytes>,
   "The largest request. A larger one closes its connection."},
  {"socket.send.buffer.bytes", from(-1), "-1", at_start,
   into<&Settings::limits, &Limits::socket_send_bytes>,
   "The send buffer of each socket, which Linux doubles. -1 lets the kernel adjust it."},
  {"socket.receive.buffer.bytes", from(-1), "-1", at_start,
   into<&Settings::limits, &Limits::socket_receive_bytes>,
   "The receive buffer of each socket, likewise."},
  {"collected.frame.max.bytes", from(1), "16777216", at_start,
   into<&Settings::limits, &Limits::collected_frame_bytes>,
   "The largest request that is held whole to be decoded. Produce never is."},
  {"collected.total.max.bytes", range(1, std::int64_t{1} << 40), "67108864", at_start,
   into<&Settings::limits, &Limits::collected_total_bytes>,
   "The memory of all such requests and their replies at one time, as they are held and once "
   "decoded. One connection can always get two thirds of it; the others then wait."},
  {"max.in.flight.requests.per.connection", from(1), "1024", at_start,
   into<&Settings::limits, &Limits::requests_in_flight>,
   "Unanswered requests at which reading from a client pauses."},
  {"connection.setup.timeout.ms", from(1), "30000", at_start,
   into<&Settings::limits, &Limits::setup_timeout>,
   "Time for the PROXY header, the TLS handshake, and the first request once it has begun."},
  {"request.frame.timeout.ms", from(1), "60000", at_start,
   into<&Settings::limits, &Limits::frame_timeout>,
   "Time to finish a request once started. Time under back-pressure does not count."},
  {"connection.close.timeout.ms", from(1), "30000", at_start,
   into<&Settings::limits, &Limits::close_timeout>,
   "How long a half-closed connection may go without progress."},
  {"connection.stall.timeout.ms", from(1), "600000", at_start,
   into<&Settings::limits, &Limits::stall_timeout>,
   "How long a client or broker may read nothing of what waits for it."},
});
// clang-format on

}  // namespace

Section limits() { return {"Limits", join({limit_rows})}; }

}  // namespace topicgate::conf::rows
