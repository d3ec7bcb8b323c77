// Two texts, for the SDK's small notations: globs, URLs and version ranges.
#include <tenon/support/glob.hpp>
#include <tenon/support/url.hpp>
#include "common/version.hpp"

#include "fuzz.hpp"

void fuzz(std::string_view input) {
  const auto first = take_part(input);
  const tenon::Glob glob(first);
  std::ignore = glob.matches(input);
  std::ignore = glob.may_match_below(input);

  expect(tenon::url::decode(tenon::url::encode(first)) == first, "percent-encoding can be undone");
  std::ignore = tenon::url::parse_query(first);
  if (const auto url = tenon::url::parse(first)) {
    const auto again = tenon::url::parse(url->origin());
    expect(again && again->origin() == url->origin(), "an origin reads back as itself");
  }
  if (const auto version = tenon::Version::parse(input)) std::ignore = tenon::in_range(*version, first);
}
