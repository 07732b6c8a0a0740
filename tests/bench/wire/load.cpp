#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "tests/bench/wire/roles.h"

namespace wire {
namespace {

using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

// Sends one request for each element of `trips`, and leaves its round trip there.
void drive_connection(const Load& load, int reply_size, std::span<Microseconds> trips) {
  Link link(connect_to(load.address), load.tls);
  std::string frame = (load.api == produce ? produce_request : fetch_request)(load.records);
  const int requests = static_cast<int>(trips.size());
  std::vector<Clock::time_point> sent_at(requests);
  Link::Head head;
  for (int sent = 0, answered = 0; answered < requests; ++answered) {
    for (; sent < requests && sent - answered < load.in_flight; ++sent) {
      set_request_id(frame, sent);
      sent_at[sent] = Clock::now();
      if (!link.send(frame)) die("the connection was lost");
    }
    if (link.receive(head) != reply_size || number_at(head.data(), 4) != answered) {
      die("a reply is wrong or missing");
    }
    trips[answered] = Clock::now() - sent_at[answered];
  }
}

}  // namespace

void run_load(const Load& load) {
  if (load.requests % load.connections != 0) die("requests must be a multiple of connections");
  const std::size_t each = load.requests / load.connections;
  const std::string reply = load.api == produce ? produce_reply() : fetch_reply(load.records);
  const int reply_size = number_at(reply.data(), 4);
  std::vector<Microseconds> trips(load.requests);

  const auto start = Clock::now();
  std::vector<std::jthread> clients;
  for (std::size_t first = 0; first < trips.size(); first += each) {
    clients.emplace_back(drive_connection, std::cref(load), reply_size,
                         std::span(trips).subspan(first, each));
  }
  clients.clear();
  const std::chrono::duration<double> took = Clock::now() - start;

  std::ranges::sort(trips);
  std::printf("%f %f %f\n", took.count(), trips[trips.size() / 2].count(),
              trips[trips.size() * 99 / 100].count());
}

}  // namespace wire
