#pragma once

#include <atomic>
#include <cstdint>

namespace topicgate {

// Only one thread writes it, so no locked instruction is needed. Any thread may read it.
class Counter {
 public:
  void add(std::uint64_t amount = 1) { set(get() + amount); }
  void set(std::uint64_t value) { value_.store(value, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_{0};
};

struct TrafficCounters {
  Counter copied_bytes;
  Counter spliced_bytes;
};

struct BatchCounters {
  Counter by_ring;
  Counter one_by_one;
};

}  // namespace topicgate
