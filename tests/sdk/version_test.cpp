#include "common/version.hpp"

#include "support/catch.hpp"

namespace {

using tenon::in_range;
using tenon::Version;

TEST_CASE("ranges mean what they mean to npm") {
  struct Example {
    const char* range;
    std::vector<const char*> inside;
    std::vector<const char*> outside;
  };
  const std::vector<Example> examples{
      {"^1.4", {"1.4.0", "1.10.2", "1.4.0+build.5"}, {"1.3.9", "2.0.0", "1.5.0-rc.1", "2.0.0-0"}},
      {"^0.2.3", {"0.2.3", "0.2.9"}, {"0.3.0", "0.2.2"}},
      {"^0.0.3", {"0.0.3"}, {"0.0.4"}},
      {"^0", {"0.0.0", "0.9.9"}, {"1.0.0"}},
      {"~1.4.2", {"1.4.2", "1.4.10"}, {"1.5.0", "1.4.1"}},
      {"~1", {"1.9.0"}, {"2.0.0"}},
      {"1.2", {"1.2.7"}, {"1.3.0"}},
      {"1.x", {"1.0.0", "1.9.9"}, {"2.0.0"}},
      {"=1.2.3", {"1.2.3"}, {"1.2.4"}},
      {"*", {"0.0.1", "9.0.0"}, {"1.0.0-beta"}},
      {">1.2", {"1.3.0"}, {"1.2.9"}},
      {"<=1.2", {"1.2.9"}, {"1.3.0"}},
      {">= 1.2, <2", {"1.2.0", "1.99.0"}, {"2.0.0", "1.1.0"}},
      {"1.0 - 2.1", {"1.0.0", "2.1.5"}, {"2.2.0", "0.9.0"}},
      {"^1 || ^3", {"1.1.0", "3.0.0"}, {"2.0.0"}},
      {">=1.0.0-beta.2", {"1.0.0-beta.11", "1.0.0-rc", "1.0.0"}, {"1.0.0-beta", "1.0.0-9", "1.0.1-rc"}},
  };
  for (const auto& [range, inside, outside] : examples) {
    for (const bool wanted : {true, false}) {
      for (const char* version : wanted ? inside : outside) {
        CAPTURE(range, version);
        CHECK((in_range(Version::parse(version).value(), range) == wanted));
      }
    }
  }
}

TEST_CASE("what is no version or range is told from one that does not match") {
  for (const char* text :
       {"", "1", "1.2", "1.2.x", "01.2.3", "1.2.3.4", "1.2.3-", "-1.0.0", "99999999999999999999.0.0"}) {
    CHECK_FALSE(Version::parse(text));
  }
  for (const char* text : {"", "^", "latest", "=>1", "1 ||", "1.x.2", "1 - ", "^^1"})
    CHECK_FALSE(in_range({}, text).has_value());
}

}  // namespace
