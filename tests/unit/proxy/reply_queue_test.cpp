#include "proxy/session/reply_queue.h"

#include <doctest/doctest.h>

#include <random>

namespace topicgate {
namespace {

TEST_CASE("the reply queue keeps its order while it wraps and grows") {
  std::mt19937 chance(1);
  ReplyQueue queue;
  std::int16_t pushed = 0;
  std::int16_t popped = 0;
  while (pushed < 5000) {
    if (queue.empty() || chance() % 100 < 55) {
      queue.push(codec::Api::fetch, pushed++);
    } else {
      REQUIRE(queue.front().version == popped++);
      queue.pop();
    }
  }
  CHECK(queue.size() == pushed - popped);
}

TEST_CASE("a deep queue is paid for, and waits where it cannot be") {
  Account account(sizeof(PendingReply) * 16 * 500);
  ReplyQueue queue;
  while (queue.make_room(account)) queue.push(codec::Api::produce, 9);
  CHECK(queue.size() == 256);
  CHECK(account.used() == 256 * sizeof(PendingReply));
  while (!queue.empty()) queue.pop();
  CHECK(account.used() == 0);
}

}  // namespace
}  // namespace topicgate
