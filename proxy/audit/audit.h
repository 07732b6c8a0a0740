// The audit trail on stdout: one JSON line for each item that was changed, refused or warned about,
// and under audit.scope=all for each that went to the broker.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "proxy/audit/record.h"
#include "proxy/observe/line_writer.h"
#include "proxy/observe/log.h"

namespace topicgate {

class Audit {
 public:
  using Tally = std::map<std::pair<std::string, policy::Outcome>, std::uint64_t>;

  Audit(int descriptor, std::size_t max_queued_bytes, Log& log)
      : writer_(descriptor, max_queued_bytes), log_(log) {}

  // Any thread may call this. It counts the decision, and writes a line if it is noteworthy.
  void record(const AuditedRequest& request, const Verdict& verdict);

  void finish() { writer_.finish(); }
  [[nodiscard]] LineWriter::Totals totals() const { return writer_.totals(); }
  [[nodiscard]] Tally decisions() const;

 private:
  LineWriter writer_;
  Log& log_;
  std::atomic<bool> dropping_ = false;
  mutable std::mutex tally_mutex_;
  Tally tally_{{{"none", policy::Outcome::unchanged}, 0}};
};

}  // namespace topicgate
