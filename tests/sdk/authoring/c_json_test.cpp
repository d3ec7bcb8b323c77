#include "tenon/json.h"

#include <random>

#include "tenon/testing.hpp"

namespace {

std::optional<std::string> string_member(std::string_view object, const char* name) {
  tenon_text text{};
  const bool found = tenon_json_read_string(tenon_json_member(tenon::detail::to_abi(object), name), &text);
  std::string content(tenon::detail::from_abi(tenon_text_bytes(&text)));
  std::free(text.data);
  return found ? std::optional(content) : std::nullopt;
}

}  // namespace

TEST_CASE("C finds a member past others that look like it") {
  const auto* object =
      R"( { "a": {"name": "inner}"}, "b": ["name", "\\", "\"name\":"], "c":1.5e3,"n\u0061me" : "outer" } )";
  CHECK(string_member(object, "name") == "outer");
  CHECK_FALSE(string_member(object, "c").has_value());
  CHECK_FALSE(string_member(object, "missing").has_value());
  CHECK_FALSE(string_member(R"(["name", "x"])", "name").has_value());
}

TEST_CASE("C reads and writes any string as nlohmann_json does, and survives any cut") {
  std::mt19937 dice(1);
  constexpr std::array<char32_t, 5> ends{0x20, 0x80, 0x800, 0xD800, 0x110000};
  for (int round = 0; round < 300; ++round) {
    std::string text;
    for (int i = 0; i < round % 12; ++i) {
      const auto point = static_cast<char32_t>(dice() % ends[dice() % ends.size()]);
      tenon::append_utf8(text, point >= 0xD800 && point < 0xE000 ? U'\\' : point);
    }
    const std::string object = tenon::Json{{"name", text}}.dump(-1, ' ', round % 2 == 0);
    CHECK(string_member(object, "name") == text);
    for (std::size_t size = 0; size < object.size(); ++size) {
      const std::vector<char> cut(object.data(), object.data() + size);
      string_member({cut.data(), size}, "name");
    }

    tenon_text written{};
    tenon_json_add_string(&written, tenon::detail::to_abi(text));
    CHECK(tenon::Json::parse(written.data) == text);
    std::free(written.data);
  }
}
