// The parts of read_manifest. Each throws conf::SyntaxError.
#pragma once

#include <cstdint>

#include "proxy/cli/manifests/fields.h"
#include "proxy/cli/manifests/manifest.h"

namespace topicgate::cli {

// Kubernetes turns an unquoted `yes` into true, and 6.048e+08 into a whole number, before Strimzi
// sees them. Jikkou passes both on as they are.
enum class Dialect : std::uint8_t { kubernetes, plain };
enum class Nulls : std::uint8_t { refused, allowed };

[[nodiscard]] DeclaredValues read_configs(const yaml::Mapping& configs, std::size_t file,
                                          Dialect dialect, Nulls nulls);

// The members `partitions` and `replicas`.
[[nodiscard]] DeclaredValues read_counts(const yaml::Mapping& owner, std::size_t file,
                                         Dialect dialect);

// A document of the kind PolicyTest.
void read_cases(const yaml::Mapping& document, std::size_t file, Manifest& manifest);

}  // namespace topicgate::cli
