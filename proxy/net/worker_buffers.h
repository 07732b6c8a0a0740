// What all the connections of one worker share, so that an idle one owns no buffer and no pipe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "proxy/net/buffer.h"
#include "proxy/net/pipe_pool.h"
#include "proxy/net/tls_channel.h"
#include "proxy/observe/counter.h"

namespace topicgate {

class WorkerBuffers {
 public:
  static constexpr std::size_t largest_read = 512 * std::size_t{1024};
  // With TLS on either side the bytes pass through more buffers, which should stay in the cache.
  static constexpr std::size_t largest_tls_read = 256 * std::size_t{1024};

  struct Counts {
    Counter& buffered_bytes;
    Counter& without_pipe;  // times that a large span had to be copied
    Counter& over_budget;   // times that a read was made small
  };

  WorkerBuffers(std::size_t max_pipes, const Counts& counters)
      : counts(counters), pipes(max_pipes) {}

  // Both are overwritten by the next read.
  [[nodiscard]] std::span<std::uint8_t> received() { return {memory_.get(), largest_read}; }
  [[nodiscard]] std::span<std::uint8_t> decrypted() {
    return {memory_.get() + largest_read, decrypted_bytes};
  }

  const Counts counts;
  BufferPool blocks{counts.buffered_bytes};
  PipePool pipes;

 private:
  static constexpr std::size_t decrypted_bytes = largest_tls_read + TlsChannel::largest_record;
  // Left uninitialised, so that pages cost memory only once they are used.
  BufferPool::Block memory_ =
      std::make_unique_for_overwrite<std::uint8_t[]>(largest_read + decrypted_bytes);
};

}  // namespace topicgate
