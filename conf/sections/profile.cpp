// Where topicgate learns about the cluster, beside the look-ups that it makes as the caller.
#include "conf/sections/sections.h"

namespace topicgate::conf::rows {
namespace {

// clang-format off
constexpr auto profile_rows = std::to_array<Setting>({
  {"upstream.lookups", one_of("caller,own"), "caller", at_start,
   into<&Settings::upstream, &UpstreamSettings::own_lookups>,
   "With `own`, topicgate reads the cluster's profile itself at each probe, and logs in by "
   "`upstream.sasl.*`. A refusal may then show a cluster default to a caller who could not read it."},
  {"cluster.profile", path, "", on_reload,
   into<&Settings::profile_file, &ProfileFile::path>,
   "A profile saved by `topicgate check --cluster --save FILE`. It gives the facts that no other "
   "source has. The file is reloaded when it changes."},
  {"auto.create.topics.enable", boolean, "(the cluster's value)", on_reload,
   into<&Options::stated_profile, &Profile::auto_create_topics>,
   "Whether the brokers create a missing topic when a client asks for it. "
   "`auto.create.topics.mode=follow` does as they would."},
});
// clang-format on

void check_own_lookups(Target& target, const ParsedConfig& config) {
  const Settings& settings = target.settings;
  if (settings.upstream.own_lookups && settings.upstream.sasl && !settings.login.has_own_user()) {
    config.error("upstream.lookups",
                 "own needs upstream.sasl.mechanism and its credentials, as "
                 "upstream.security.protocol asks for SASL");
  }
}

}  // namespace

Section profile() { return {"Knowing the cluster", join({profile_rows}), check_own_lookups}; }

}  // namespace topicgate::conf::rows
