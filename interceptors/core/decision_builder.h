// One decision in the making. Every stage reads its facts here and reports here.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "interceptors/core/waivers.h"
#include "interceptors/model/decision.h"
#include "interceptors/model/inquiry.h"
#include "interceptors/model/options.h"

namespace topicgate::policy {

struct Refusal {
  std::int16_t error_code = 0;
  std::string message;
  std::string setting;  // these two may be empty
  std::string key;
};

// In Decision::decided_by, for an item that could not be judged.
inline constexpr std::string_view lookup_source = "lookup";
// Likewise, for an item that a broker would refuse too. Nothing is judged after either.
inline constexpr std::string_view malformed_source = "request";

// The look-up's own code, with a message that names the missing permission or the cause.
[[nodiscard]] Refusal failed_lookup(const Need& need, const Fact& fact);

// For a regex of `setting` that reached its limit.
[[nodiscard]] Refusal regex_gave_up(std::string_view setting);

class DecisionBuilder {
 public:
  // Without `waivers`, everything is enforced.
  DecisionBuilder(const Options& options, const Inquiry& inquiry, Waivers* waivers = nullptr)
      : options_(options), inquiry_(inquiry), waivers_(waivers) {}

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Inquiry& inquiry() const { return inquiry_; }

  // Null if it has not been fetched, which puts the decision off. Carry on regardless, so that all
  // that is needed is asked for at once. Whatever is reported from then on is discarded, so no
  // decision can rest on a fact that is missing.
  const Fact* fact(const Need& need);
  [[nodiscard]] bool waiting() const { return !decision_.needs.empty(); }

  // The first refusal stands.
  void refuse(std::string_view source, Refusal refusal);
  // True once nothing that a later stage finds can matter.
  [[nodiscard]] bool done() const { return done_; }

  // True, with a step that says so, if `source` is not enforced on this item. Ask only where it
  // would otherwise act.
  [[nodiscard]] bool waives(std::string_view source, bool is_in_audit_mode = false);

  void warn(std::string warning);
  void record(const Change& change);

  [[nodiscard]] bool explaining() const { return inquiry_.explain; }
  template <typename... Args>
  void step(std::string_view name, bool matched, fmt::format_string<Args...> reason,
            Args&&... args) {
    if (!explaining()) return;
    add_step({std::string(name), matched, fmt::format(reason, std::forward<Args>(args)...)});
  }
  // True, with a step that says so, if the stage `name` has nothing left to decide.
  [[nodiscard]] bool skips(std::string_view name);

  // `configs` and the counts go to the broker, unless the item is refused or put off.
  [[nodiscard]] Decision finish(std::vector<ConfigEntry> configs = {}, std::int32_t partitions = -1,
                                std::int32_t replication_factor = -1);

 private:
  void add_step(ExplainStep step);

  const Options& options_;
  const Inquiry& inquiry_;
  Waivers* waivers_;
  Decision decision_;
  bool done_ = false;
};

}  // namespace topicgate::policy
