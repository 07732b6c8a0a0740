// Moves bytes from one stream to another through a flow: by splice where the flow lets a large
// span pass unseen, by copying otherwise.
#pragma once

#include "proxy/net/flow.h"
#include "proxy/net/stream.h"

namespace topicgate {

class Pump {
 public:
  Pump(Stream& source, Flow& flow, Stream& sink) : source_(source), flow_(flow), sink_(sink) {}

  // A blocked sink stops the source, so at most one read's worth of bytes ever waits.
  [[nodiscard]] bool wants_input() const { return !sink_.backlogged() && !flow_.on_hold(); }
  void on_readable(WorkerBuffers& buffers);

 private:
  [[nodiscard]] bool plaintext() const {
    return source_.tls() == nullptr && sink_.tls() == nullptr;
  }
  // Each says whether more input may be waiting.
  [[nodiscard]] bool move_once(WorkerBuffers& buffers);
  [[nodiscard]] bool copy_once(WorkerBuffers& buffers);

  Stream& source_;
  Flow& flow_;
  Stream& sink_;
  int short_reads_left_ = 0;
};

}  // namespace topicgate
