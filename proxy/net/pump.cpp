#include "proxy/net/pump.h"

#include <algorithm>

namespace topicgate {
namespace {

constexpr std::size_t kibibyte = 1024;
// After this many reads the other connections get their turn. Level triggering brings us back.
constexpr int rounds_per_event = 4;
// Below this, two splices cost more than the two copies that they save.
constexpr std::size_t smallest_splice = 32 * kibibyte;
// After a spliced span, the next is probably large too: read little more than the head before it.
// It takes two such reads, as the first may bring only the end of the last frame.
constexpr std::size_t head_read = 512;
constexpr int short_reads_after_splice = 2;
// Past the budget, reads shrink, and with them what each further stalled connection can hold.
constexpr std::size_t buffer_budget = 16 * kibibyte * kibibyte;
constexpr std::size_t thrifty_read = 16 * kibibyte;

}  // namespace

void Pump::on_readable(WorkerBuffers& buffers) {
  for (int round = 0; round < rounds_per_event; ++round) {
    if (!wants_input() || source_.input_ended() || !move_once(buffers)) return;
  }
}

bool Pump::move_once(WorkerBuffers& buffers) {
  const bool spliceable = buffers.pipes.enabled() && plaintext() && !sink_.broken();
  if (spliceable && flow_.passable() >= smallest_splice) {
    const std::size_t wanted = std::min(flow_.passable(), PipePool::pipe_bytes);
    if (const auto moved = sink_.splice_from(source_, wanted)) {
      flow_.passed(*moved);
      short_reads_left_ = short_reads_after_splice;
      return *moved == wanted;
    }
    buffers.counts.without_pipe.add();
  }
  return copy_once(buffers);
}

bool Pump::copy_once(WorkerBuffers& buffers) {
  std::size_t wanted = plaintext() ? WorkerBuffers::largest_read : WorkerBuffers::largest_tls_read;
  if (short_reads_left_ > 0) wanted = std::min(wanted, flow_.passable() + head_read);
  if (buffers.blocks.lent_bytes() > buffer_budget) {
    buffers.counts.over_budget.add();
    wanted = std::min(wanted, thrifty_read);
  }
  const Stream::Received received = source_.receive(wanted);
  if (received.bytes.empty()) return received.filled;
  short_reads_left_ = std::max(0, short_reads_left_ - 1);
  flow_.feed(received.bytes);
  return received.filled;
}

}  // namespace topicgate
