// Schemas and instances written as JSON text.
#pragma once

#include <string>
#include <string_view>

#include "schema/schema.hpp"
#include "support/catch.hpp"

namespace tenon::test {

inline Json json_from(std::string_view text) {
  return parse_json(text).value();
}

inline schema::Schema compiled(const Json& document) {
  const auto result = schema::Schema::compile(document);
  if (!result) FAIL(result.error().message);
  return *result;
}

inline bool fits(std::string_view document, std::string_view instance) {
  return compiled(json_from(document)).accepts(json_from(instance));
}

inline Error complaint(std::string_view document, std::string_view instance) {
  return schema::to_error(compiled(json_from(document)).check(json_from(instance)), "");
}

inline Error refusal(std::string_view document) {
  const auto result = schema::Schema::compile(json_from(document));
  REQUIRE_FALSE(result);
  return result.error();
}

/// Whether the instance is refused because a limit was reached.
inline bool gives_up(const Json& document, const Json& instance) {
  const auto violations = compiled(document).check(instance);
  return violations.size() == 1 && violations[0].keyword == "limit";
}

inline std::string repeated(std::string_view part, std::size_t times) {
  std::string text;
  for (std::size_t i = 0; i < times; ++i) text += part;
  return text;
}

}  // namespace tenon::test
