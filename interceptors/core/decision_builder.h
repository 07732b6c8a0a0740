// One decision in the making. Every stage reads its facts here and reports here.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "interceptors/core/draft.h"
#include "interceptors/inquiry.h"
#include "interceptors/options.h"

namespace topicgate::policy {

struct Refusal {
  std::int16_t error_code = 0;
  std::string message;
};

// The look-up's own code, with a message that names the missing permission or the cause.
[[nodiscard]] Refusal failed_lookup(const Need& need, const Fact& fact);

// For a regex of `setting` that reached its limit.
[[nodiscard]] Refusal regex_gave_up(std::string_view setting);

class DecisionBuilder {
 public:
  DecisionBuilder(const Options& options, const Inquiry& inquiry)
      : options_(options), inquiry_(inquiry) {}

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Caller& caller() const { return inquiry_.caller; }
  [[nodiscard]] bool caller_known() const { return inquiry_.caller_known; }

  // Null if it has not been fetched, which puts the decision off. Carry on regardless, as far as
  // possible, so that all that is needed is asked for at once.
  const Fact* fact(const Need& need);
  [[nodiscard]] bool waiting() const { return !decision_.needs.empty(); }

  // What is known of the cluster without asking.
  const Profile& profile();
  // The same, after asking for the cluster's configs, unless topicgate has read them itself.
  const Profile& full_profile();

  // The first refusal stands. It must not rest on a fact that is still missing.
  void refuse(std::string_view source, Refusal refusal);
  [[nodiscard]] bool refused() const { return decision_.outcome == Outcome::refused; }

  void warn(std::string warning) { decision_.warnings.push_back(std::move(warning)); }
  void record(const Edit& edit);

  [[nodiscard]] bool explaining() const { return inquiry_.explain; }
  template <typename... Args>
  void step(std::string_view name, bool matched, fmt::format_string<Args...> reason,
            Args&&... args) {
    if (!explaining()) return;
    decision_.steps.push_back(
        {std::string(name), matched, fmt::format(reason, std::forward<Args>(args)...)});
  }
  // True, with a step that says so, if the stage `name` has nothing left to decide.
  [[nodiscard]] bool skips(std::string_view name);

  // `configs` and the counts go to the broker, unless the item is refused or put off.
  [[nodiscard]] Decision finish(std::vector<ConfigEntry> configs, std::int32_t partitions = -1,
                                std::int32_t replication_factor = -1);

 private:
  const Options& options_;
  const Inquiry& inquiry_;
  std::optional<Profile> profile_;
  Decision decision_;
};

}  // namespace topicgate::policy
