#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <latch>
#include <mutex>
#include <thread>
#include <vector>

#include "tests/bench/wire/roles.h"

namespace wire {
namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

// Returns false, and at once, if stdin has ended.
bool go_on_after(int milliseconds) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return ::poll(&input, 1, milliseconds) == 0;
}

void say_connected() {
  std::puts("connected");
  std::fflush(stdout);
}

class Tally {
 public:
  void add(bool served, Clock::time_point since) {
    const Milliseconds took = Clock::now() - since;
    const std::scoped_lock lock(mutex_);
    if (served) {
      trips_.push_back(took.count());
    } else {
      ++lost_;
    }
  }

  void print() {
    const std::size_t served = trips_.size();
    if (served == 0) trips_.push_back(0);
    std::ranges::sort(trips_);
    std::printf("%zu %d %f %f\n", served, lost_, trips_[served * 99 / 100], trips_.back());
  }

 private:
  std::mutex mutex_;
  std::vector<double> trips_;
  int lost_ = 0;
};

bool exchange(Link& link, const Crowd& crowd) {
  if (!link.send(crowd.request)) return false;
  Link::Head head;
  for (int count = 0; count < crowd.replies; ++count) {
    if (link.receive(head) < crowd.least_reply_bytes) return false;
  }
  return true;
}

}  // namespace

void run_readers(const Crowd& crowd) {
  Tally tally;
  std::latch connected(crowd.connections);
  const auto read = [&] {
    Link link(connect_to(crowd.address), crowd.tls);
    bool served = link.shake_hands();
    connected.arrive_and_wait();
    do {
      const auto start = Clock::now();
      served = served && exchange(link, crowd);
      tally.add(served, start);
    } while (served && go_on_after(crowd.pause_ms));
  };
  std::vector<std::jthread> readers(crowd.connections);
  for (auto& reader : readers) reader = std::jthread(read);
  connected.wait();
  say_connected();
  readers.clear();
  tally.print();
}

void run_laggards(const Crowd& crowd) {
  const auto start = Clock::now();
  std::vector<Link> links;
  for (int count = 0; count < crowd.connections; ++count) {
    links.emplace_back(connect_narrowly_to(crowd.address), crowd.tls);
    if (!links.back().shake_hands()) die("a handshake failed");
  }
  for (Link& link : links) {
    if (!link.send(crowd.request)) die("cannot send a request");
  }
  say_connected();
  while (go_on_after(100)) {
    if (crowd.sip_bytes == 0) continue;
    for (const Link& link : links) {
      ::recv(link.socket(), nullptr, crowd.sip_bytes, MSG_TRUNC | MSG_DONTWAIT);
    }
  }
  Tally tally;
  for (const Link& link : links) {
    pollfd state{.fd = link.socket(), .events = POLLRDHUP};
    tally.add(::poll(&state, 1, 0) == 0, start);
  }
  tally.print();
}

void run_storm(const Crowd& crowd) {
  Tally tally;
  say_connected();
  do {
    std::vector<Fd> sockets(crowd.connections);
    for (Fd& socket : sockets) socket = connect_to(crowd.address);
    const auto start = Clock::now();
    for (const Fd& socket : sockets) {
      if (!write_all(socket.get(), crowd.request)) tally.add(false, start);
    }
    for (const Fd& socket : sockets) {
      constexpr char handshake_record = 22;
      char type = 0;
      tally.add(::read(socket.get(), &type, 1) == 1 && type == handshake_record, start);
    }
  } while (go_on_after(crowd.pause_ms));
  tally.print();
}

}  // namespace wire
