#include "proxy/observe/line_writer.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace topicgate {
namespace {

constexpr std::chrono::seconds flush_timeout{1};

bool write_whole(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {  // whoever shares the descriptor has made it non-blocking
      pollfd writable{.fd = descriptor, .events = POLLOUT};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

struct LineWriter::Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::string> lines;  // the first is the one being written
  std::size_t free_bytes = 0;
  bool finished = false;
  Totals totals;

  void run(int descriptor) {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return finished || !lines.empty(); });
      if (finished) return;
      const std::string line = std::move(lines.front());
      lock.unlock();
      const bool written = write_whole(descriptor, line);
      lock.lock();
      ++(written ? totals.written : totals.dropped);
      free_bytes += line.size();
      lines.pop_front();
      if (lines.empty()) changed.notify_all();
    }
  }
};

LineWriter::LineWriter(int descriptor, std::size_t max_queued_bytes)
    : queue_(std::make_shared<Queue>()) {
  queue_->free_bytes = max_queued_bytes;
  thread_ = std::thread([queue = queue_, descriptor] { queue->run(descriptor); });
}

bool LineWriter::write(std::string line) {
  line += '\n';
  const std::scoped_lock lock(queue_->mutex);
  if (line.size() > queue_->free_bytes) {
    ++queue_->totals.dropped;
    return false;
  }
  queue_->free_bytes -= line.size();
  queue_->lines.push_back(std::move(line));
  queue_->changed.notify_all();
  return true;
}

void LineWriter::finish() {
  if (!thread_.joinable()) return;
  std::unique_lock lock(queue_->mutex);
  const bool flushed =
      queue_->changed.wait_for(lock, flush_timeout, [this] { return queue_->lines.empty(); });
  queue_->totals.dropped += queue_->lines.size();
  queue_->finished = true;
  queue_->changed.notify_all();
  lock.unlock();
  flushed ? thread_.join() : thread_.detach();
}

LineWriter::Totals LineWriter::totals() const {
  const std::scoped_lock lock(queue_->mutex);
  return queue_->totals;
}

}  // namespace topicgate
