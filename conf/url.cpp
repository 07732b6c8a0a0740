#include "conf/url.h"

#include <fmt/format.h>

#include <algorithm>

#include "conf/entry.h"
#include "conf/text.h"

namespace topicgate::conf {

std::string Url::text() const {
  return fmt::format("{}://{}{}", https ? "https" : "http", authority,
                     target.substr(0, target.find('?')));
}

Url parse_url(std::string_view text) {
  const std::size_t scheme_end = text.find("://");
  const std::string scheme = lower_case(text.substr(0, scheme_end));
  if (scheme_end == std::string_view::npos || (scheme != "http" && scheme != "https")) {
    throw BadValue("is not a URL that starts with https:// or http://");
  }
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
    throw BadValue("a URL holds only ASCII and no spaces; percent-encode the rest");
  }
  text = text.substr(0, text.find('#')).substr(scheme_end + 3);
  Url url{.https = scheme == "https"};
  url.authority = text.substr(0, text.find_first_of("/?"));
  url.target = text.substr(url.authority.size());
  if (!url.target.starts_with('/')) url.target.insert(0, "/");
  if (url.authority.empty() || url.authority.starts_with(':'))
    throw BadValue("the URL has no host");

  const bool has_port =
      url.authority.find(':') != std::string::npos && !url.authority.ends_with(']');
  url.address = parse_address(url.authority + (has_port ? "" : url.https ? ":443" : ":80"));
  return url;
}

}  // namespace topicgate::conf
