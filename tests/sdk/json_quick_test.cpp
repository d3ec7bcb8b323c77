#include <random>

#include "support/catch.hpp"
#include "tenon/impl/json_events.hpp"
#include "tenon/impl/json_quick.hpp"

namespace {

using tenon::Json;

class JsonDice {
 public:
  std::size_t below(std::size_t limit) { return dice_() % limit; }
  std::string one_of(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

  std::string string() {
    std::string text = "\"";
    for (auto count = below(4); count > 0; --count) {
      text += std::string(below(20), 'a') +
              one_of({"\\n", "\\\"", "\\\\", "\\/", "\\b", "é", "😀", " ", "{", "\x7F", "\\u00E9", "\\u0000",
                      "\\u001f", "\\ud83d\\ude00", "!", "]"});
    }
    return text + '"';
  }

  std::string value(int levels) {
    const auto kind = below(levels == 0 ? 2 : 5);
    if (kind == 0) return string();
    if (kind == 1) {
      return one_of({"null", "true", "false", "0", "-0", "-0.0", "17", "1.0", "1e2", "-2.5E-3", "0.1e+30",
                     "18446744073709551615", "-9223372036854775808", "4.9e-324", "1e-400"});
    }
    std::vector<std::string> items(below(4));
    for (auto& item : items) item = (kind == 2 ? "" : string() + " :") + value(levels - 1);
    const auto inside = one_of({"", " "}) + tenon::join(items, one_of({",", "\r\n,\t"}));
    return kind == 2 ? '[' + inside + ']' : '{' + inside + '}';
  }

 private:
  std::mt19937 dice_{6};
};

}  // namespace

TEST_CASE("what the quick reader accepts, nlohmann reads the same, and it accepts what is ordinary") {
  JsonDice dice;
  int accepted = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text = dice.value(3);
    const bool spoiled = round % 2 == 0;
    if (spoiled) {
      text.replace(dice.below(text.size() + 1), dice.below(2), dice.one_of({"\"",      "\\",
                                                                            "\\ud800", "\\udc00",
                                                                            "\\u-123", "\\x",
                                                                            "\n",      "\xC3",
                                                                            "\xFF",    "\xED\xA0\x80",
                                                                            ",",       std::string(1, '\0'),
                                                                            "0",       "9",
                                                                            ".",       "-",
                                                                            "+",       "e",
                                                                            "e999",    "}",
                                                                            "]",       ""}));
    }
    CAPTURE(text);
    Json usual;
    tenon::detail::JsonBuilder builder(usual, {});
    const char* read = nullptr;
    const bool valid =
        tenon::detail::scan_json(text, false, builder, read) && text.find('\0') == std::string::npos;
    Json quick;
    if (!tenon::detail::read_quickly(text, tenon::max_json_depth, quick)) {
      REQUIRE((spoiled || !valid));
      continue;
    }
    ++accepted;
    REQUIRE(valid);
    REQUIRE(quick.type() == usual.type());
    REQUIRE(quick.dump() == usual.dump());
    REQUIRE(tenon::dump(quick) == usual.dump());
  }
  CHECK(accepted > 8000);
  CHECK(accepted < 18000);
}

TEST_CASE("any byte at any place in a string is written as nlohmann writes it") {
  for (int byte = 0; byte < 256; ++byte) {
    for (std::size_t place = 0; place < 18; ++place) {
      const Json value =
          Json::array({std::string(17, 'a').insert(place, 1, static_cast<char>(byte)), std::nan("")});
      REQUIRE(tenon::dump(value[0]) == value[0].dump(-1, ' ', false, Json::error_handler_t::replace));
      REQUIRE(tenon::dump(value) == value.dump(-1, ' ', false, Json::error_handler_t::replace));
    }
  }
}

TEST_CASE("the quick reader keeps to the limit on nesting") {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  CHECK(tenon::parse_json(nested(tenon::max_json_depth)));
  CHECK(!tenon::parse_json(nested(tenon::max_json_depth + 1)));
}
