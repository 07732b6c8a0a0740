// Changes a reply piece by piece as it streams past, so that a large one is never held whole.
#pragma once

#include <cstddef>
#include <optional>

#include "codec/bytes.h"

namespace topicgate::codec {

// With Progress::done, the next `size` bytes go on as they are, or as `replacement`. Bytes that
// go on as they are need not have arrived.
struct Piece {
  Progress progress{};
  std::size_t size{};
  std::optional<Bytes> replacement;
};

class ReplyRewriter {
 public:
  virtual ~ReplyRewriter() = default;
  // `available` starts where the last piece ended, at first at the size prefix. It is not empty,
  // and does not run past the frame.
  [[nodiscard]] virtual Piece next(ByteView available) = 0;
};

class UnchangedReply final : public ReplyRewriter {
 public:
  [[nodiscard]] Piece next(ByteView available) override {
    return {Progress::done, available.size()};
  }
};

// Nothing if the frame is malformed.
[[nodiscard]] inline std::optional<Bytes> rewrite_whole(ReplyRewriter&& rewriter, ByteView frame) {
  Bytes result;
  while (!frame.empty()) {
    const Piece piece = rewriter.next(frame);
    if (piece.progress != Progress::done) return std::nullopt;
    const ByteView bytes = piece.replacement ? *piece.replacement : frame.first(piece.size);
    result.insert(result.end(), bytes.begin(), bytes.end());
    frame = frame.subspan(piece.size);
  }
  return result;
}

}  // namespace topicgate::codec
