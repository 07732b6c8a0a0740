#include "proxy/net/stream.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>

#include "proxy/net/invariant.h"
#include "proxy/net/socket.h"

namespace topicgate {

void Stream::open(Loop& loop, Fd socket, Watch::Callback on_ready) {
  socket_ = std::move(socket);
  watch_.emplace(loop, socket_.get(), std::move(on_ready));
}

void Stream::start_tls(SSL_CTX* context, const std::optional<std::string>& server_name) {
  tls_ = std::make_unique<TlsChannel>(context, outbox_, server_name);
  flush();
}

void Stream::close() {
  watch_.reset();
  socket_ = Fd();
}

void Stream::watch(bool wants_input) {
  if (!watch_) return;
  watch_->want((wants_input && !input_ended_ ? UV_READABLE : 0) | (blocked_ ? UV_WRITABLE : 0));
}

Stream::Received Stream::receive(std::size_t at_most) {
  invariant(at_most > 0 &&
                at_most <= (tls_ ? WorkerBuffers::largest_tls_read : WorkerBuffers::largest_read),
            "a read fits in the worker's buffers");
  const std::span<std::uint8_t> room = buffers_.received().first(at_most);
  const std::size_t size = count_read(::recv(socket_.get(), room.data(), room.size(), 0));
  if (!tls_) return {room.first(size), size == at_most};

  const std::size_t decrypted = tls_->decrypt(room.first(size), buffers_.decrypted());
  input_ended_ = input_ended_ || tls_->ended();
  if (!outbox_.empty()) flush();  // the handshake's next flight, or an alert
  return {buffers_.decrypted().first(decrypted), size == at_most};
}

void Stream::queue(codec::ByteView bytes) {
  if (broken_ || output_ended_) return;
  traffic_.copied_bytes.add(bytes.size());
  tls_ ? tls_->encrypt(bytes) : outbox_.append(bytes);
}

void Stream::send(codec::ByteView bytes) {
  const bool direct = !tls_ && outbox_.empty() && !blocked_ && !broken_ && !output_ended_;
  if (direct && !bytes.empty()) {
    const std::size_t written = write(bytes);
    traffic_.copied_bytes.add(written);
    bytes = bytes.subspan(written);
  }
  queue(bytes);
  if (!outbox_.empty()) flush();
}

std::optional<std::size_t> Stream::splice_from(Stream& source, std::size_t at_most) {
  invariant(!tls_ && !source.tls_ && outbox_.empty() && !blocked_,
            "spliced bytes overtake nothing, and are not encrypted");
  pipe_ = buffers_.pipes.take();
  if (!pipe_) return std::nullopt;
  const std::size_t moved = source.count_read(::splice(
      source.socket_.get(), nullptr, pipe_->write_end.get(), nullptr, at_most, SPLICE_F_NONBLOCK));
  pipe_->content = moved;
  traffic_.spliced_bytes.add(moved);
  flush();
  return moved;
}

void Stream::on_writable() {
  if (!blocked_) return;
  blocked_ = false;
  flush();
}

void Stream::end_output() {
  if (output_ended_) return;
  output_ended_ = true;
  if (tls_) tls_->say_goodbye();
  flush();
}

bool Stream::delivered() const {
  return broken_ || (!blocked_ && (input_ended_ || all_acknowledged(socket_)));
}

void Stream::flush() {
  if (blocked_) return;
  if (pipe_ && pipe_->content > 0) {
    pipe_->content -= count_written(::splice(pipe_->read_end.get(), nullptr, socket_.get(), nullptr,
                                             pipe_->content, SPLICE_F_NONBLOCK),
                                    pipe_->content);
    if (blocked_) return;
  }
  pipe_.reset();
  if (!outbox_.empty() && !broken_) outbox_.consume(write(outbox_.view()));
  if (broken_) outbox_.clear();
  if (output_ended_ && !blocked_) ::shutdown(socket_.get(), SHUT_WR);
}

std::size_t Stream::write(codec::ByteView bytes) {
  return count_written(::send(socket_.get(), bytes.data(), bytes.size(), 0), bytes.size());
}

std::size_t Stream::count_read(ssize_t result) {
  if (result > 0) return result;
  if (result < 0 && errno == EAGAIN) return 0;
  input_ended_ = true;
  broken_ = broken_ || result < 0;
  return 0;
}

// A short write means a full socket, and no second call is spent on confirming that.
std::size_t Stream::count_written(ssize_t result, std::size_t wanted) {
  broken_ = broken_ || (result < 0 && errno != EAGAIN);
  const std::size_t written = result < 0 ? 0 : result;
  blocked_ = written < wanted && !broken_;
  return written;
}

}  // namespace topicgate
