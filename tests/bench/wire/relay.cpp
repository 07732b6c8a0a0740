// The floor: one thread, and one read and one write per wake-up. A socket whose read has filled
// the buffer is spliced from then on. Writes block, which only a benchmark can afford.
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <vector>

#include "tests/bench/wire/roles.h"

namespace wire {
namespace {

class Relay {
 public:
  Relay(int port, int target_port)
      : listener_(listen_on({.port = port})), target_port_(target_port) {
    if (::pipe(pipe_.data()) != 0 || ::fcntl(pipe_[1], F_SETPIPE_SZ, pipe_bytes) < 0) {
      die("cannot make a pipe of 1 MiB");
    }
    watch(listener_.get());
  }

  void serve_once() {
    std::array<epoll_event, 64> events;
    const int ready = ::epoll_wait(poller_.get(), events.data(), events.size(), -1);
    for (int index = 0; index < ready; ++index) {
      const int from = events[index].data.fd;
      if (from == listener_.get()) {
        accept();
      } else if (!(ends_[from].bulk ? splice_from(from) : copy_from(from))) {
        ends_[ends_[from].peer] = {};
        ends_[from] = {};
        return;  // the remaining events may name a socket that is now closed
      }
    }
  }

 private:
  static constexpr int pipe_bytes = 1 << 20;

  struct End {
    Fd socket;
    int peer = -1;
    bool bulk = false;
  };

  void watch(int socket) {
    epoll_event event{.events = EPOLLIN, .data = {.fd = socket}};
    ::epoll_ctl(poller_.get(), EPOLL_CTL_ADD, socket, &event);
  }

  void accept() {
    const int client = ::accept(listener_.get(), nullptr, nullptr);
    if (client < 0) die("cannot accept a connection");
    const int broker = connect_to({.port = target_port_}).release();
    ends_.at(client) = {Fd(client), broker};
    ends_.at(broker) = {Fd(broker), client};
    watch(client);
    watch(broker);
  }

  [[nodiscard]] bool copy_from(int from) {
    std::array<char, 8192> buffer;
    const ssize_t got = ::read(from, buffer.data(), buffer.size());
    ends_[from].bulk = got == std::ssize(buffer);
    return got > 0 && write_all(ends_[from].peer, {buffer.data(), static_cast<std::size_t>(got)});
  }

  [[nodiscard]] bool splice_from(int from) {
    ssize_t left = ::splice(from, nullptr, pipe_[1], nullptr, pipe_bytes, 0);
    if (left <= 0) return false;
    while (left > 0) {
      const ssize_t moved = ::splice(pipe_[0], nullptr, ends_[from].peer, nullptr, left, 0);
      if (moved <= 0) die("splice failed");
      left -= moved;
    }
    return true;
  }

  Fd listener_;
  int target_port_;
  Fd poller_{::epoll_create1(0)};
  std::array<int, 2> pipe_{};
  std::vector<End> ends_ = std::vector<End>(1 << 14);  // by descriptor
};

}  // namespace

void run_relay(int port, int target_port) {
  Relay relay(port, target_port);
  while (true) relay.serve_once();
}

}  // namespace wire
