#include "proxy/net/send_ring.h"

#include <liburing.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "proxy/net/invariant.h"

namespace topicgate {

SendRing::SendRing(bool enabled) {
  auto ring = std::make_unique<io_uring>();
  // The flag needs Linux 5.18, so older versions of io_uring are left alone.
  if (enabled && io_uring_queue_init(capacity, ring.get(), IORING_SETUP_SUBMIT_ALL) == 0) {
    ring_.reset(ring.release());
  }
}

void SendRing::send(std::span<Send> sends) {
  invariant(sends.size() <= capacity, "the sends fit in the ring");
  if (!ring_) return;
  for (Send& send : sends) {
    io_uring_sqe* const request = io_uring_get_sqe(ring_.get());
    io_uring_prep_send(request, send.socket, send.bytes.data(), send.bytes.size(), MSG_DONTWAIT);
    io_uring_sqe_set_data(request, &send);
  }
  const int submitted = io_uring_submit(ring_.get());
  for (int left = submitted; left > 0; --left) {
    // MSG_DONTWAIT completes each send during the submission, so this does not wait.
    io_uring_cqe* result = nullptr;
    int status = -EINTR;
    while (status == -EINTR) status = io_uring_wait_cqe(ring_.get(), &result);
    invariant(status == 0, "a submitted send has a result");
    static_cast<Send*>(io_uring_cqe_get_data(result))->sent = std::max(result->res, 0);
    io_uring_cqe_seen(ring_.get(), result);
  }
  // A request that stayed in the ring would send its bytes again with the next submission.
  if (std::cmp_not_equal(submitted, sends.size())) ring_.reset();
}

void SendRing::Close::operator()(io_uring* ring) const {
  io_uring_queue_exit(ring);
  delete ring;
}

}  // namespace topicgate
