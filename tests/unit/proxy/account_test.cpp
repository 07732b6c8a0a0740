#include "proxy/memory/account.h"

#include <doctest/doctest.h>

#include <optional>
#include <string>

namespace topicgate {
namespace {

constexpr std::size_t portion = 100'000;

struct Holder {
  explicit Holder(Account& account) : holding(account) {}

  // Joins the queue if it has to.
  Grant ask(std::size_t bytes) {
    const Grant grant = charge.add(bytes);
    woken = false;
    if (grant == Grant::short_of_room) holding.queue_for(bytes, 0, [this] { woken = true; });
    return grant;
  }

  Holding holding;
  Charge charge{holding};
  bool woken = false;
};

TEST_CASE("the largest holder can always reach its share, and the others then follow in order") {
  Account account(24 * portion);
  std::optional<Holder> largest(account);
  Holder second(account);
  Holder third(account);
  Holder fourth(account);
  REQUIRE(largest->ask(7 * portion) == Grant::granted);
  REQUIRE(second.ask(5 * portion) == Grant::granted);
  CHECK(third.ask(2 * portion) == Grant::short_of_room);
  CHECK(fourth.ask(portion) == Grant::short_of_room);  // it would fit, but it came later
  CHECK(largest->ask(9 * portion) == Grant::granted);
  CHECK(account.waiting() == 2);

  largest.reset();
  CHECK((third.woken && fourth.woken));
  CHECK(third.ask(2 * portion) == Grant::granted);
  CHECK(account.waiting() == 0);
}

TEST_CASE("small requests pass large ones that wait, and a login passes all") {
  Account account(24 * portion);
  Holder largest(account);
  Holder large(account);
  Holder waiting(account);
  REQUIRE(largest.ask(16 * portion) == Grant::granted);
  REQUIRE(large.ask(6 * portion) == Grant::granted);
  REQUIRE(waiting.ask(portion) == Grant::short_of_room);

  std::list<Holder> small;
  while (small.emplace_back(account).ask(portion / 10) == Grant::granted) continue;
  CHECK(small.size() == 21);
  CHECK(account.used() == 24 * portion);
  CHECK(Holder(account).ask(Account::allowance) == Grant::granted);
}

TEST_CASE("past its assured share the largest holder waits for others, unless they wait for it") {
  Account account(24 * portion);
  Holder largest(account);
  Holder other(account);
  CHECK(largest.ask(22 * portion) == Grant::over_share);
  REQUIRE(largest.ask(10 * portion) == Grant::granted);
  REQUIRE(other.ask(6 * portion) == Grant::granted);
  CHECK(largest.ask(10 * portion) == Grant::short_of_room);

  SUBCASE("the other finishes") {
    other.charge.release(6 * portion);
    CHECK(largest.woken);
    CHECK(largest.ask(10 * portion) == Grant::granted);
  }
  SUBCASE("the other needs more") {
    CHECK(other.ask(portion) == Grant::short_of_room);
    CHECK(largest.woken);
    CHECK(largest.ask(10 * portion) == Grant::over_share);
  }
}

TEST_CASE("leases get a sixteenth, and are given back") {
  Account account(16 * portion);
  {
    const auto lease = account.lease(portion);
    CHECK(lease.has_value());
    CHECK_FALSE(account.lease(1).has_value());
  }
  CHECK(account.used() == 0);
  CHECK(account.lease(portion).has_value());
}

}  // namespace
}  // namespace topicgate
