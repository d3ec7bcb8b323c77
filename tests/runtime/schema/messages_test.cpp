#include "examples.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::test {
namespace {

TEST_CASE("a violation gives the path and what was expected") {
  const auto edits = compiled(json_from(R"({"properties": {"edits": {"items": {
    "properties": {"old": {"type": "string"}}, "required": ["old", "a/b"]}}}})"));
  const auto violations = edits.check(json_from(R"({"edits": [{"old": 7}]})"));
  REQUIRE(violations.size() == 2);
  CHECK(violations[0].path == "/edits/0/old");
  CHECK(violations[0].keyword == "type");
  CHECK(violations[1].path == "/edits/0/a~1b");
  const Error error = schema::to_error(violations, "edit");
  CHECK(error.code == Code::validation);
  CHECK(error.message ==
        "edit: edits[0].old: expected a string, got the number 7; edits[0].a/b: is required");
  CHECK_FALSE(error.hint.empty());
}

TEST_CASE("each keyword says what it wants") {
  const auto [document, instance, message] = GENERATE(table<std::string, std::string, std::string>({
      {R"({"type": ["integer", "null"]})", "1.5", "expected an integer or null, got the number 1.5"},
      {R"({"enum": ["a", "b"]})", R"("c")", R"(expected one of "a", "b", got "c")"},
      {R"({"exclusiveMinimum": 0})", "0", "expected more than 0, got 0"},
      {R"({"maxLength": 1})", R"("éé")", "expected at most 1 character, got 2"},
      {R"({"pattern": "^a"})", R"("b")", R"(expected a string that matches "^a", got "b")"},
      {R"({"prefixItems": [{}], "items": false})", "[1, 2]", "expected at most 1 item, got 2"},
      {R"({"uniqueItems": true})", "[1, 2, 1.0]", "expected distinct items, got 1 at both 0 and 2"},
      {R"({"dependentRequired": {"a": ["b"]}})", R"({"a": 1})", R"(b: is required along with "a")"},
      {R"({"not": {"required": ["a"]}})", R"({"a": 1})", R"(must not have "a")"},
      {R"({"propertyNames": {"maxLength": 1}})", R"({"ab": 1})",
       "ab: is not an allowed key: expected at most 1 character, got 2"},
      {R"({"$ref": "http://json-schema.org/draft-07/schema#"})", R"({"allOf": [{"minimum": "1"}]})",
       R"(allOf[0].minimum: expected a number, got "1")"},
  }));
  CHECK(complaint(document, instance).message == message);
}

TEST_CASE("a misspelt key or value gets a suggestion") {
  const Error key =
      complaint(R"({"properties": {"path": {}}, "additionalProperties": false})", R"({"pth": 1})");
  CHECK(key.message == "pth: is not a known key");
  CHECK(key.hint == "Did you mean 'path'?");
  CHECK(complaint(R"({"allOf": [{"properties": {"path": {}}}], "unevaluatedProperties": false})",
                  R"({"pth": 1})")
            .hint == "Did you mean 'path'?");
  CHECK(complaint(R"({"enum": ["allow", "deny"]})", R"("alow")").hint == "Did you mean 'allow'?");
}

TEST_CASE("the branch that came closest is reported") {
  constexpr std::string_view shapes = R"({"oneOf": [{"type": "null"},
    {"type": "object", "properties": {"kind": {"const": "circle"}}, "required": ["radius"]},
    {"type": "object", "properties": {"kind": {"const": "box"}}, "required": ["width", "height"]}]})";
  CHECK(complaint(shapes, R"({"kind": "box", "radius": 1})").message ==
        "width: is required; height: is required");
  CHECK(complaint(shapes, R"({"kind": "cube"})").message ==
        R"(kind: expected "circle" or "box", got "cube")");
  CHECK(complaint(shapes, "7").message == "expected null or an object, got the number 7");
  CHECK(complaint(R"({"anyOf": [{"type": "string"}, {"items": {"type": "string"}}]})", "[7]").message ==
        "[0]: expected a string, got the number 7");
  CHECK(complaint(R"({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]})", "{}").message ==
        "a: is required");
}

TEST_CASE("long values and keys are not echoed whole") {
  const std::string text = repeated("é", 50'000);
  const auto document = GENERATE(R"({"additionalProperties": false})", R"({"const": 1})",
                                 R"({"additionalProperties": {"type": "null"}})");
  const Error error = complaint(document, concat("{\"", text, "\": \"", text, "\"}"));
  CHECK(error.message.size() < 250);
  CHECK(is_utf8(error.message));
}

TEST_CASE("no more violations are listed than were asked for") {
  const auto texts = compiled(json_from(R"({"items": {"type": "string"}})"));
  const Json numbers(100, 1);
  CHECK(texts.check(numbers).size() == 8);
  CHECK(texts.check(numbers, 50).size() == 50);
  CHECK(texts.check(numbers, 0).size() == 1);
}

TEST_CASE("odd keys are quoted in a readable path") {
  CHECK(schema::readable_path("").empty());
  CHECK(schema::readable_path("/größe/a.b//x\n/~0") == R"(größe["a.b"][""]["x\n"].~)");
}

TEST_CASE("a malformed schema is refused with its place and the fix") {
  const auto [document, cause, fix] = GENERATE(table<std::string, std::string, std::string>({
      {R"({"properties": {"a": {"type": "strng"}}})", "#/properties/a/type: expected a type", "'string'"},
      {R"({"required": true})", "#/required: expected an array", "enclosing object"},
      {R"({"items": [{}]})", "#/items: expected a schema", "prefixItems"},
      {R"({"multipleOf": 0})", "#/multipleOf: expected a number above 0", "remove it"},
      {R"({"$defs": {"a": {"pattern": "["}}})", "#/$defs/a/pattern: the pattern", "ECMA-262"},
      {R"({"$ref": "#/$defs/nam", "$defs": {"name": {}}})", "#/$ref: ", "'name'"},
      {R"({"$ref": "other.json"})", "#/$ref: ", "never fetched"},
      {R"({"$ref": "#lost"})", "names no schema", "anchor"},
      {R"({"$schema": "urn:unknown"})", "#/$schema: the dialect", "2020-12"},
      {R"({"$defs": {"a": {"$anchor": "x"}, "b": {"$anchor": "x", "type": "null"}}})", "another schema",
       "its own"},
      {"7", "#: expected a schema", "Write a schema"},
  }));
  const Error error = refusal(document);
  CHECK_THAT(error.message, says(cause));
  CHECK_THAT(error.hint, says(fix));
}

}  // namespace
}  // namespace tenon::test
