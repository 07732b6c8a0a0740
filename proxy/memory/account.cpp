#include "proxy/memory/account.h"

#include <algorithm>
#include <array>

namespace topicgate {

std::optional<Account::Lease> Account::lease(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const std::size_t largest = reservations_.empty() ? 0 : *reservations_.rbegin();
  if (leased_ + bytes > limit_ / 16 || total_ + bytes - largest > limit_ / 4) return std::nullopt;
  leased_ += bytes;
  total_ += bytes;
  used_ += bytes;
  return Lease(*this, bytes);
}

Account::Lease::~Lease() {
  if (bytes_ == 0) return;
  const std::scoped_lock lock(account_.mutex_);
  account_.leased_ -= bytes_;
  account_.total_ -= bytes_;
  account_.used_ -= bytes_;
  account_.admit_waiters();
}

bool Account::is_large(std::size_t bytes) const {
  return bytes > std::min(limit_ / 32, std::size_t{256} << 10);
}

Grant Account::judge(const Holding& holding, std::size_t wanted, bool large,
                     bool behind_others) const {
  if (wanted > largest_share()) return Grant::over_share;
  const std::size_t total = total_ - holding.reserved_ + wanted;
  const std::size_t largest = reservations_.empty() ? 0 : *reservations_.rbegin();
  if (holding.reserved_ > 0 && holding.reserved_ == largest) {
    if (total <= limit_) return Grant::granted;
    // It is past its assured share. If all others wait for it, it is the one that pays.
    return others_can_finish(holding) ? Grant::short_of_room : Grant::over_share;
  }
  const std::size_t rest = total - std::max(wanted, largest);
  const bool fits = total <= limit_ && rest <= (large ? limit_ / 4 : limit_ / 3);
  return fits && !behind_others ? Grant::granted : Grant::short_of_room;
}

bool Account::others_can_finish(const Holding& holding) const {
  const std::size_t waiting_holders = std::ranges::count_if(queue_, [&](const Waiter& waiter) {
    return waiter.holding != &holding && waiter.holding->reserved_ > 0;
  });
  return waiting_holders + 1 < reservations_.size();
}

void Account::reserve(Holding& holding, std::size_t bytes) {
  if (holding.reserved_ > 0) reservations_.erase(reservations_.find(holding.reserved_));
  if (bytes > 0) reservations_.insert(bytes);
  total_ = total_ - holding.reserved_ + bytes;
  holding.reserved_ = bytes;
}

// In the order of arrival, for small and for large requests apart.
void Account::admit_waiters() {
  std::array<bool, 2> blocked{};
  for (auto waiter = queue_.begin(); waiter != queue_.end();) {
    bool& behind_others = blocked[waiter->large ? 1 : 0];
    const Grant grant = judge(*waiter->holding, waiter->wanted, waiter->large, behind_others);
    if (grant == Grant::short_of_room) {
      behind_others = true;
      ++waiter;
      continue;
    }
    if (grant == Grant::granted) reserve(*waiter->holding, waiter->wanted);
    waiter->holding->queued_ = false;
    small_waiters_ -= waiter->large ? 0 : 1;
    waiter->wake();
    waiter = queue_.erase(waiter);
  }
  waiting_ = queue_.size();
}

Holding::~Holding() {
  if (!has_reserved_) return;
  const std::scoped_lock lock(account_.mutex_);
  if (queued_) {
    const auto own = std::ranges::find(account_.queue_, this, &Account::Waiter::holding);
    account_.small_waiters_ -= own->large ? 0 : 1;
    account_.queue_.erase(own);
  }
  account_.reserve(*this, 0);
  account_.admit_waiters();
}

Grant Holding::take(std::size_t bytes, std::size_t expected) {
  const std::size_t wanted = used_ + bytes;
  if (wanted > Account::allowance) {
    const std::scoped_lock lock(account_.mutex_);
    if (wanted > reserved_) {
      const bool large = account_.is_large(std::max(wanted, expected));
      const std::size_t ahead =
          large ? account_.queue_.size() - account_.small_waiters_ : account_.small_waiters_;
      const Grant grant = account_.judge(*this, wanted, large, ahead > 0);
      if (grant != Grant::granted) return grant;
    }
    const bool had_more = reserved_ > wanted;
    account_.reserve(*this, wanted);
    has_reserved_ = true;
    if (had_more) account_.admit_waiters();
  }
  used_ = wanted;
  account_.used_ += bytes;
  return Grant::granted;
}

void Holding::give(std::size_t bytes) {
  used_ -= bytes;
  account_.used_ -= bytes;
  if (!has_reserved_) return;
  const std::scoped_lock lock(account_.mutex_);
  has_reserved_ = queued_ || used_ > Account::allowance;
  account_.reserve(*this, used_ > Account::allowance ? used_ : 0);
  account_.admit_waiters();
}

bool Holding::queue_for(std::size_t bytes, std::size_t expected, std::function<void()> wake) {
  const std::scoped_lock lock(account_.mutex_);
  if (std::exchange(queued_, true)) return false;
  has_reserved_ = true;
  const bool large = account_.is_large(std::max(used_ + bytes, expected));
  account_.queue_.push_back({this, used_ + bytes, large, std::move(wake)});
  account_.small_waiters_ += large ? 0 : 1;
  account_.admit_waiters();  // room may have come free since take()
  return true;
}

Grant Charge::add(std::size_t bytes, std::size_t expected) {
  const Grant grant = bytes == 0 ? Grant::granted : holding_.take(bytes, expected);
  if (grant == Grant::granted) bytes_ += bytes;
  return grant;
}

void Charge::release(std::size_t bytes) {
  bytes = std::min(bytes, bytes_);
  if (bytes == 0) return;
  bytes_ -= bytes;
  holding_.give(bytes);
}

}  // namespace topicgate
