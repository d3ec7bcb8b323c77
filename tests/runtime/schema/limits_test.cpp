#include <numeric>
#include <vector>

#include "examples.hpp"

namespace tenon::test {
namespace {

/// A chain of definitions in which each refers `width` times to the next.
Json reference_chain(int length, std::size_t width) {
  Json document{{"$ref", "#/$defs/0"}};
  for (int i = 0; i < length; ++i) {
    document["$defs"][concat(i)]["allOf"] = Json(width, Json{{"$ref", concat("#/$defs/", i + 1)}});
  }
  document["$defs"][concat(length)] = true;
  return document;
}

TEST_CASE("numbers are compared without rounding") {
  CHECK_FALSE(fits(R"({"maximum": 9007199254740992})", "9007199254740993"));
  CHECK_FALSE(fits(R"({"const": 9007199254740992.0})", "9007199254740993"));
  CHECK_FALSE(fits(R"({"const": -1})", "18446744073709551615"));
  CHECK(fits(R"({"minimum": -1, "exclusiveMaximum": 18446744073709551616.0})", "18446744073709551615"));
  CHECK(fits(R"({"uniqueItems": true})", "[-1, 18446744073709551615]"));
  CHECK(fits(R"({"type": "integer", "enum": [1]})", "1.0"));
  CHECK(fits(R"({"maxLength": 1e30})", R"("a")"));
}

TEST_CASE("multiples are taken in decimal") {
  CHECK(fits(R"({"items": {"multipleOf": 0.01}})", "[19.99, 0.07, -4.35, 0, 1e300, 18446744073709551615]"));
  CHECK_FALSE(fits(R"({"multipleOf": 0.1})", "0.30000000000000004"));
  CHECK_FALSE(fits(R"({"multipleOf": 2})", "9007199254740993"));
  CHECK(fits(R"({"multipleOf": 2})", "-9223372036854775808"));
}

TEST_CASE("a cycle that consumes no input is an error") {
  CHECK_THAT(refusal(R"({"$ref": "#"})").message, says("cycle"));
  CHECK_THAT(refusal(R"({"anyOf": [{"not": {"$ref": "#"}}]})").message, says("cycle"));
  CHECK(gives_up(json_from(R"({"$dynamicAnchor": "a", "not": {"$dynamicRef": "#a"}})"), 1));
}

TEST_CASE("a long chain of references does not overflow the stack") {
  CHECK(gives_up(reference_chain(10'000, 1), 1));
}

TEST_CASE("the deepest instance passes a recursive schema") {
  constexpr std::string_view tree =
      R"({"anyOf": [{"type": "null"}, {"type": "array", "items": {"$ref": "#"}}]})";
  CHECK(fits(tree, repeated("[", 256) + repeated("]", 256)));
  CHECK_THAT(complaint(tree, repeated("[", 256) + "1" + repeated("]", 256)).message,
             says("[0]: expected null or an array, got the number 1"));
}

TEST_CASE("exponential work is refused even where a failure would mean success") {
  Json document = reference_chain(60, 2);
  document.erase("$ref");
  document.update(json_from(GENERATE(R"({"not": {"$ref": "#/$defs/0"}})", R"({"if": {"$ref": "#/$defs/0"}})",
                                     R"({"oneOf": [true, {"$ref": "#/$defs/0"}]})")));
  CHECK(gives_up(document, 1));
}

TEST_CASE("a search that is repeated counts each time") {
  Json document = reference_chain(12, 2);
  document["$defs"]["12"] = Json{{"pattern", "^(?:a*b|a*c|a*d|a*e|a*f|a*g|a*h|a*i|a*j|a*k|a*l|a*)$"}};
  CHECK(compiled(document).accepts("aaa"));
  CHECK(gives_up(document, repeated("a", 5000)));
}

TEST_CASE("an overlong identifier is refused") {
  CHECK_THAT(refusal(dump(Json{{"$id", repeated("a", 3000)}})).message, says("longer than 2048 bytes"));
}

TEST_CASE("a large instance gets a budget to match") {
  CHECK(compiled(Json{{"items", {{"allOf", Json(60, true)}}}}).accepts(Json(100'000, 1)));
}

TEST_CASE("a repeat is found among many items") {
  std::vector<int> numbers(50'000);
  std::iota(numbers.rbegin(), numbers.rend(), 0);
  Json items = numbers;
  const auto distinct = compiled(Json{{"uniqueItems", true}});
  CHECK(distinct.accepts(items));
  items.push_back(49'999.0);
  CHECK_THAT(distinct.check(items).at(0).message, says("at both 0 and 50000"));
}

}  // namespace
}  // namespace tenon::test
