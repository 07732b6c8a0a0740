// A certificate's subject as text. Both spellings follow RFC 2253, which leaves choices.
#pragma once

#include <openssl/types.h>

#include <string>

namespace topicgate {

[[nodiscard]] std::string subject_as_openssl(const X509* certificate);

// As X500Principal.getName(), which is what a broker's principal and ACLs hold.
[[nodiscard]] std::string subject_as_java(const X509* certificate);

}  // namespace topicgate
