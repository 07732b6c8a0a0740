#include "interceptors/kafka/values.h"

#include "interceptors/text/utf8.h"
#include "tests/unit/interceptors/support.h"

namespace topicgate::policy::test {

TEST_CASE("values that a broker reads alike have one spelling") {
  CHECK(canonical("retention.ms", " +05\t") == "5");
  CHECK(canonical("retention.ms", "-01") == "-1");
  CHECK(canonical("preallocate", "\x01TrUe ") == "true");
  CHECK(canonical("min.cleanable.dirty.ratio", "+5e-1d") == "0.5");
  CHECK(canonical("min.cleanable.dirty.ratio", "1.0") ==
        canonical("min.cleanable.dirty.ratio", "1"));
  CHECK(canonical("cleanup.policy", " delete , compact,delete") == "compact,delete");
}

TEST_CASE("values that a broker tells apart stay apart") {
  CHECK_FALSE(same_value("cleanup.policy", "COMPACT", "compact"));
  CHECK_FALSE(same_value("compression.type", "ZSTD", "zstd"));
  CHECK_FALSE(same_value("retention.ms", "5.0", "5"));
  CHECK_FALSE(same_value("cleanup.policy", "", std::nullopt));
}

TEST_CASE("what is not a number has no magnitude") {
  for (const char* text : {"", "+", "+-5", "5 5", "0x10", "1e3", "9223372036854775808"}) {
    INFO(std::string(text));
    CHECK_FALSE(magnitude("segment.ms", text));
  }
  for (const char* text : {"NaN", "Infinity", "nan", "d"}) {
    CHECK_FALSE(magnitude("min.cleanable.dirty.ratio", text));
  }
}

TEST_CASE("magnitudes are exact, and an unlimited retention is above them all") {
  const auto largest = magnitude("retention.ms", "9223372036854775807");
  CHECK(magnitude("retention.ms", "9223372036854775806") < largest);
  CHECK(magnitude("retention.ms", "-1") > largest);
  CHECK(magnitude("retention.bytes", "-5") > largest);
  CHECK(magnitude("compression.gzip.level", "-1") < magnitude("compression.gzip.level", "1"));
}

TEST_CASE("an excerpt is short, printable UTF-8") {
  CHECK(excerpt("caf\xC3\xA9") == "caf\xC3\xA9");
  CHECK(excerpt("a\n\xFF") == "a\xEF\xBF\xBD\xEF\xBF\xBD");
  CHECK(excerpt("a\xC3\xA9z", 2) == "a\xC3\xA9...");
}

}  // namespace topicgate::policy::test
