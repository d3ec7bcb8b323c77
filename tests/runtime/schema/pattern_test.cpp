#include <atomic>
#include <thread>
#include <vector>

#include "examples.hpp"

namespace tenon::test {
namespace {

/// Requires an answer, as opposed to a limit.
bool matches(const std::string& pattern, const std::string& text) {
  const auto violations = compiled(Json{{"pattern", pattern}}).check(text);
  if (!violations.empty()) REQUIRE(violations[0].keyword == "pattern");
  return violations.empty();
}

TEST_CASE("patterns follow ECMA-262") {
  const auto [pattern, accepted, refused] = GENERATE(table<std::string, std::string, std::string>({
      {"^abc$", "abc", "abc\n"},
      {"^.$", "🐲", "\r"},
      {"", "", ""},
      {R"(^\d\w$)", "1a", "٣é"},
      {R"(^\s[\s]$)", "\uFEFF\u2003", "\u0085 "},
      {R"(^[\S]\S$)", "é🐲", "\u00A0a"},
      {R"(^\v$)", "\v", "\n"},
      {R"(^\u00e9\uD83D\uDC32\u{1F432}$)", "é🐲🐲", "e🐲🐲"},
      {R"(^\p{Letter}\P{gc=Number}\p{Script=Greek}$)", "é-α", "é1α"},
      {R"(^[\w-.]+$)", "a-.", "a,"},
      {"^[[:a:]$", ":", "b"},
      {"^[^]$", "\n", "ab"},
      {R"(^(?:(a)|b)\1$)", "b", "a"},
      {R"(^(?!-)[a-z-]+(?<!-)$)", "a-b", "a-"},
  }));
  INFO(pattern);
  CHECK(matches(pattern, accepted));
  CHECK(matches(pattern, refused) == pattern.empty());
}

TEST_CASE("a pattern cannot give PCRE2 commands") {
  CHECK_THAT(refusal(R"({"pattern": "(*LIMIT_MATCH=1)a"})").message, says("is not valid"));
}

TEST_CASE("ordinary patterns pass on megabytes of text") {
  const std::string text = repeated("QUJD", 500'000);
  CHECK(matches("^[A-Za-z]*$", text));
  CHECK(matches(R"(^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$)", text));
  CHECK(matches(R"(^(.|\n)+$)", text));
  CHECK(matches(R"(^(?!\s*$).+)", text));
  CHECK(matches(R"(\w+\.txt$)", text + " a.txt"));
}

TEST_CASE("patterns that defeat backtracking still get their answer") {
  const std::string text = repeated("a", 20'000) + '!';
  CHECK_FALSE(matches("^(a+)+$", text));
  CHECK_FALSE(matches("(a|aa)*$b", text));
  CHECK_FALSE(matches(R"(^(\w+\s?)*$)", text));
  CHECK_FALSE(matches("a*[bc]", text));
  CHECK(matches("^(?:(a*)*b|a*!)", text));
}

TEST_CASE("a pattern that is too costly fails closed") {
  const Json hostile{{"pattern", R"((a+)+\1[bc])"}};
  const std::string text = repeated("a", 100);
  CHECK(gives_up(Json{{"not", hostile}}, text));
  CHECK(gives_up(Json{{"patternProperties", {{hostile["pattern"], false}}}}, Json{{text, 1}}));
  const auto violation = compiled(Json{{"items", hostile}}).check(Json::array({text})).at(0);
  CHECK(violation.path == "/0");
  CHECK_THAT(violation.message, says("too much work to match against the pattern"));
}

TEST_CASE("work is counted over all start positions and all strings") {
  const Json hostile{{"not", {{"pattern", R"((a+)+\1[bc])"}}}};
  const std::string cheap = repeated("a", 14) + '!';
  CHECK(compiled(hostile).accepts(cheap));
  CHECK(gives_up(hostile, repeated(cheap, 5000)));
  CHECK(gives_up(Json{{"items", hostile}}, Json(5000, cheap)));
}

TEST_CASE("text that is not UTF-8 fails closed") {
  CHECK(gives_up(Json{{"not", {{"pattern", "a"}}}}, "\xFF"));
}

TEST_CASE("threads share a schema") {
  const auto words = compiled(json_from(R"({"items": {"pattern": "^[a-z]+$"}})"));
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads(4);
    for (auto& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 200; ++i) {
          if (words.accepts(Json::array({"abc"})) && words.check(Json::array({"aB"})).size() == 1) ++right;
        }
      });
    }
  }
  CHECK(right == 800);
}

}  // namespace
}  // namespace tenon::test
