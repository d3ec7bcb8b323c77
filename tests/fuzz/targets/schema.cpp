// A JSON Schema, and then values.
#include "schema/schema.hpp"

#include "fuzz.hpp"

void fuzz(std::string_view input) {
  const auto document = tenon::parse_json(take_part(input));
  if (!document) return;
  const auto schema = tenon::schema::Schema::compile(*document);
  if (!passed(schema)) return;
  while (!input.empty()) {
    const auto text = take_part(input);
    const auto value = tenon::parse_json(text).value_or(tenon::as_utf8(std::string(text)));
    const auto violations = schema->check(value);
    expect(schema->accepts(value) == violations.empty(), "a value has violations just where it is refused");
    if (!violations.empty()) expect(tenon::is_utf8(to_error(violations, "it").message), "the error is UTF-8");
  }
}
