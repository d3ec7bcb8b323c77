#include <tenon/testing.hpp>

TEST_CASE("the verb and the tool greet by name") {
  const tenon::testing::Host host(TENON_MODULE_LIBRARY);
  CHECK(host.verb("module-name hello", {{"name", "Ada"}}) == tenon::Json("Hello, Ada!"));
  CHECK(host.tool("module-name_hello", {{"name", "Zoë"}}) == tenon::Json("Hello, Zoë!"));
}

TEST_CASE("an empty name is refused") {
  const tenon::testing::Host host(TENON_MODULE_LIBRARY);
  const auto greeting = host.tool("module-name_hello", {{"name", ""}});
  REQUIRE_FALSE(greeting);
  CHECK(greeting.error().code == tenon::Code::validation);
}
