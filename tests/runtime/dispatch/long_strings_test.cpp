#include "dispatch/long_strings.hpp"

#include <random>

#include "support/catch.hpp"

TEST_CASE("lifting long strings out changes no outcome of a parse") {
  std::mt19937 dice(6);
  const std::vector<std::string> pieces{"\\n", "\\\"", "\\\\", "\\/", "\\t", "é",
                                        "😀",  " ",    "{",    ":",   "\x7F"};
  const std::vector<std::string> oddities{"\"", "\\",   "\\u00e9", "\\ud800", "\\x",
                                          "\n", "\xC3", "\xFF",    ",",       {'\0'}};
  const auto any_string = [&] {
    std::string text = "\"";
    for (auto count = dice() % 4; count > 0; --count)
      text += std::string(dice() % 300, 'a') + pieces[dice() % pieces.size()];
    return text + '"';
  };
  int accepted = 0;
  for (int round = 0; round < 4000; ++round) {
    const std::string key = any_string();
    std::string text = tenon::concat('{', key, ":[1,", any_string(), "],",
                                     round % 9 == 0 ? key : any_string(), ':', any_string(), '}');
    if (round % 2 == 0) text.insert(dice() % (text.size() + 1), oddities[dice() % oddities.size()]);
    const auto ours = tenon::runtime::parse_with_long_strings(text, "input");
    const auto usual = tenon::parse_json(text);
    REQUIRE(ours.has_value() == usual.has_value());
    REQUIRE((ours ? tenon::dump(*ours) : ours.error().message) ==
            (usual ? tenon::dump(*usual) : usual.error().message));
    accepted += ours ? 1 : 0;
  }
  CHECK(accepted > 1000);
  CHECK(accepted < 3000);
}
