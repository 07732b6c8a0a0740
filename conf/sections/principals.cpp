// How a client's certificate or token names its principal.
#include "conf/sections/sections.h"

namespace topicgate::conf::rows {
namespace {

void store_mapping(Target& target, const Given& given) {
  const auto& rules = std::get<std::string>(given.value);
  if (!rules.empty()) target.settings.listener.principal_mapping.emplace(rules);
}

// clang-format off
constexpr auto principal_rows = std::to_array<Setting>({
  {"listener.ssl.principal.mapping.rules", text, "", at_start,
   store_mapping,
   "As Kafka's `ssl.principal.mapping.rules`. Once it is set, also to `DEFAULT`, subjects are "
   "spelt as Java spells them. A client whose subject matches no rule is turned away."},
  {"listener.oauth.principal.claim", text, "", at_start,
   into<&Settings::listener, &ListenerSettings::oauth_principal_claim>,
   "The claim of a client's JWT that names its principal, once the broker has accepted the token. "
   "Kafka's default is `sub`."},
});
// clang-format on

}  // namespace

Rows principals() { return principal_rows; }

// Java and OpenSSL name some parts of a subject differently, and a rule that denies must not miss.
void check_principal_spelling(const ListenerSettings& listener, const ParsedConfig& config) {
  for (const auto& [key, value] : config.texts()) {
    const bool is_expression = key.ends_with(".when") || key.ends_with(".require");
    if (!key.ends_with("principal.regexes") && !is_expression) continue;
    static const policy::Regex by_oid(R"((?s).*[0-2](\W{1,3}\d+){3,}\\?=.*)");
    static const policy::Regex by_openssl_name(
        R"((?s).*\b(emailAddress|serialNumber|title|SN|GN|street|postalCode)\\?=.*)");
    if (!listener.principal_mapping && by_oid.match(value) == policy::Match::yes) {
      config.warn(key,
                  "names a part of a subject by its OID, as Java does, and may never match; set "
                  "listener.ssl.principal.mapping.rules=DEFAULT to have subjects spelt that way");
    }
    if (listener.principal_mapping && by_openssl_name.match(value) == policy::Match::yes) {
      config.warn(key,
                  "names a part of a subject as OpenSSL does, and may never match; with "
                  "listener.ssl.principal.mapping.rules, spell it as the broker logs it");
    }
  }
}

}  // namespace topicgate::conf::rows
