// Writes lines to a descriptor from a thread of its own, so that a stalled reader stalls no loop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>

namespace topicgate {

class LineWriter {
 public:
  struct Totals {
    std::uint64_t written = 0;
    std::uint64_t dropped = 0;
  };

  LineWriter(int descriptor, std::size_t max_queued_bytes);
  ~LineWriter() { finish(); }

  // Never waits: a line that does not fit in the queue is dropped and counted, and gives false.
  bool write(std::string line);
  // Waits briefly for the queue to be flushed, and counts the rest as dropped.
  void finish();
  [[nodiscard]] Totals totals() const;

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;  // shared, as a thread stuck in write(2) has to be left behind
  std::thread thread_;
};

}  // namespace topicgate
