// Where a bundle comes from, as a user, a marketplace or a lock file writes it.
#include "sources/location.hpp"

#include "fuzz.hpp"

void fuzz(std::string_view input) {
  using namespace tenon;
  if (!bundle::is_url(input)) return;
  std::ignore = bundle::GitPlace::parse(input, "/nowhere");
  const std::string recorded =
      bundle::recorded_source(concat("https://ada:password@example.org/", input), "/");
  expect(recorded.starts_with("https://example.org/"), "no password is recorded");
}
