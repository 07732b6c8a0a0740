#include "proxy/net/loop_turn.h"

#include <utility>

#include "proxy/net/stream.h"

namespace topicgate {

LoopTurn::LoopTurn(Loop& loop)
    : begin_(loop, [this] { open_ = true; }), end_(loop, [this] { end(); }) {}

void LoopTurn::end() {
  open_ = false;
  bulk_before_ = std::exchange(bulk_, 0);
  for (Stream* stream : batch_) stream->end_batch();
  batch_.clear();
}

}  // namespace topicgate
