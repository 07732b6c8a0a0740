// The memory of all that connections hold to be decoded: requests, replies, their decoded forms,
// facts and decisions. Whatever holds such memory has a Charge for it first.
//
// A connection learns what it needs bit by bit, so several could each hold a part and wait for more
// for ever. One rule prevents that: all but the largest holder together keep within a third of
// the limit. The largest can then always reach two thirds and finish, and so can the next. Large
// holders stop at a quarter, which keeps room for small requests.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

namespace topicgate {

class Holding;

enum class Grant : std::uint8_t {
  granted,
  short_of_room,  // it will fit once others have finished
  over_share,     // waiting would not help
};

// Shared by all threads.
class Account {
 public:
  // Each connection may always hold this much, so that no one can stop logins.
  static constexpr std::size_t allowance = 4096;

  // Memory that a connection keeps between requests, and can do without.
  class Lease {
   public:
    Lease(Lease&& other) noexcept
        : account_(other.account_), bytes_(std::exchange(other.bytes_, 0)) {}
    ~Lease();

   private:
    friend Account;
    Lease(Account& account, std::size_t bytes) : account_(account), bytes_(bytes) {}

    Account& account_;
    std::size_t bytes_;
  };

  explicit Account(std::size_t limit) : limit_(limit) {}

  // Never waits. All leases together get a sixteenth of the limit.
  [[nodiscard]] std::optional<Lease> lease(std::size_t bytes);

  [[nodiscard]] std::size_t used() const { return used_; }
  [[nodiscard]] std::size_t waiting() const { return waiting_; }
  // What one connection can always get in the end, and what it gets if the room is free.
  [[nodiscard]] std::size_t assured_share() const { return limit_ - limit_ / 3; }
  [[nodiscard]] std::size_t largest_share() const { return limit_ - limit_ / 8; }
  [[nodiscard]] bool is_large(std::size_t bytes) const;

 private:
  friend Holding;

  struct Waiter {
    Holding* holding;
    std::size_t wanted;
    bool large;
    std::function<void()> wake;
  };

  // These need the mutex.
  [[nodiscard]] Grant judge(const Holding& holding, std::size_t wanted, bool large,
                            bool behind_others) const;
  [[nodiscard]] bool others_can_finish(const Holding& holding) const;
  void reserve(Holding& holding, std::size_t bytes);
  void admit_waiters();

  const std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
  std::atomic<std::size_t> waiting_ = 0;

  std::mutex mutex_;
  std::size_t total_ = 0;  // of the reservations and the leases
  std::size_t leased_ = 0;
  std::multiset<std::size_t> reservations_;
  std::list<Waiter> queue_;
  std::size_t small_waiters_ = 0;
};

// One connection's part of the account. For one thread at a time.
class Holding {
 public:
  explicit Holding(Account& account) : account_(account) {}
  Holding(const Holding&) = delete;
  Holding& operator=(const Holding&) = delete;
  ~Holding();

  // `expected` is what the connection is known to need in the end, if that is more.
  [[nodiscard]] Grant take(std::size_t bytes, std::size_t expected = 0);
  void give(std::size_t bytes);
  // After Grant::short_of_room. `wake` is called on any thread when take() is worth repeating.
  // False if the connection was in the queue already.
  bool queue_for(std::size_t bytes, std::size_t expected, std::function<void()> wake);

  [[nodiscard]] Account& account() const { return account_; }
  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  friend Account;

  Account& account_;
  std::size_t used_ = 0;
  bool has_reserved_ = false;  // spares a small holder the mutex
  // These belong to the account's mutex.
  bool queued_ = false;
  std::size_t reserved_ = 0;
};

// A part of a holding, given back on destruction.
class Charge {
 public:
  explicit Charge(Holding& holding) : holding_(holding) {}
  Charge(Charge&& other) noexcept
      : holding_(other.holding_), bytes_(std::exchange(other.bytes_, 0)) {}
  ~Charge() { release(bytes_); }

  [[nodiscard]] Grant add(std::size_t bytes, std::size_t expected = 0);
  void release(std::size_t bytes);  // or all, if that is less
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  Holding& holding_;
  std::size_t bytes_ = 0;
};

}  // namespace topicgate
