#include <tenon/caller.hpp>

#include "support/catch.hpp"

namespace {

using namespace tenon;

struct Line {
  std::uint8_t count = 0;
  static constexpr auto fields = tenon::fields(field("count", &Line::count).range(1, 10));
};

enum class Colour : std::uint8_t { grey, red };
constexpr auto names_of(Colour /*any*/) {
  return std::array{"grey", "red"};
}
constexpr Colour fallback_of(Colour /*any*/) {
  return Colour::grey;
}

struct Order {
  std::string name;
  std::vector<Line> lines;
  std::optional<double> price;
  Lane lane = Lane::both;
  bool urgent = false;
  static constexpr auto fields =
      tenon::fields(field("name", &Order::name, "Whose"), field("lines", &Order::lines).not_empty(),
                    field("price", &Order::price), field("lane", &Order::lane).defaulted(),
                    field("urgent", &Order::urgent));
};

TEST_CASE("a struct's fields give its schema") {
  CHECK(schema_of<Order>() == Json::parse(R"({
    "type": "object", "additionalProperties": false, "required": ["name", "lines"],
    "properties": {
      "name": {"type": "string", "description": "Whose"},
      "lines": {"type": "array", "minItems": 1, "items": {
        "type": "object", "additionalProperties": false, "required": ["count"],
        "properties": {"count": {"type": "integer", "minimum": 1, "maximum": 10}}}},
      "price": {"type": "number"},
      "lane": {"type": "string", "enum": ["conversation", "standalone", "both"], "default": "both"},
      "urgent": {"type": "boolean"}}})"));
  CHECK_FALSE(schema_of<Order>(Direction::output).contains("additionalProperties"));
}

TEST_CASE("an open enumeration reads a later release's value as its fallback, and accepts none as input") {
  CHECK(decode<Colour>(Json("red")).value() == Colour::red);
  CHECK(decode<Colour>(Json("mauve")).value() == Colour::grey);
  CHECK_FALSE(decode<Colour>(Json(1)));
  CHECK_FALSE(decode<Lane>(Json("mauve")));
  CHECK(schema_of<Colour>()["enum"] == Json::array({"grey", "red"}));
  CHECK_FALSE(schema_of<Colour>(Direction::output).contains("enum"));
}

TEST_CASE("a value survives encoding and decoding") {
  const Json written =
      Json::parse(R"({"name": "é", "lines": [{"count": 2}], "lane": "standalone", "urgent": true})");
  CHECK(encode(decode<Order>(written).value()) == written);
}

TEST_CASE("decoding never rounds, wraps or converts") {
  CHECK(decode<int>(2.0).value() == 2);
  CHECK(decode<std::uint64_t>(Json::parse("18446744073709551615")).value() == UINT64_MAX);
  CHECK_FALSE(decode<int>(1.9));
  CHECK_FALSE(decode<unsigned>(-1));
  CHECK_FALSE(decode<std::int32_t>(std::int64_t{1} << 31));
  CHECK_FALSE(decode<std::int64_t>(Json::parse("9223372036854775808")));
  CHECK_FALSE(decode<std::int64_t>(1e300));
  CHECK_FALSE(decode<float>(1e300));
  CHECK_FALSE(decode<int>("1"));
  CHECK_FALSE(decode<int>(true));
  CHECK_FALSE(decode<bool>(1));
}

TEST_CASE("a decoding error gives the path and what was expected") {
  CHECK(decode<Order>(Json::parse(R"({"name": "x", "lines": [{"count": 1}, {"count": 300}]})"))
            .error()
            .message == "lines[1].count: expected an integer from 0 to 255, got 300");
  CHECK(decode<Order>(Json::object()).error().message == "name: is required");
}

TEST_CASE("JSON is read within limits, and errors give the line") {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  CHECK(parse_json(nested(256)));
  CHECK_THAT(parse_json(nested(257)).error().message, test::says("256 levels"));
  CHECK_THAT(parse_json("{\n\"a\": 1,\n\"a\": 2}", "f").error().message,
             test::says("f:3: invalid JSON: the key 'a' appears twice"));
  CHECK_THAT(parse_json(std::string("{}\0{}", 5)).error().message, test::says("NUL"));
  CHECK(dump(Json("a\xff")) == "\"a\xef\xbf\xbd\"");
}

}  // namespace
