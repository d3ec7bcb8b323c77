#include <fnmatch.h>

#include <random>
#include <tenon/support/file.hpp>
#include <tenon/support/glob.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

using namespace tenon;

TEST_CASE("a name matches as it does for fnmatch") {
  std::mt19937 random(1);
  const auto text = [&](const std::vector<std::string>& parts) {
    std::string made;
    for (auto left = random() % 6; left > 0; --left) made += parts[random() % parts.size()];
    return made;
  };
  for (int round = 0; round < 20000; ++round) {
    const auto pattern = text({"a", "b", ".", "*", "?", "[ab]", "[!a]", "[a-c]", "\\*"});
    const auto name = text({"a", "b", "c", ".", "*"});
    if (name_matches(pattern, name) != (::fnmatch(pattern.c_str(), name.c_str(), 0) == 0))
      FAIL(pattern << " on " << name);
  }
  CHECK(name_matches("?", "é"));
  CHECK_FALSE(name_matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(5000, 'a')));
}

TEST_CASE("a glob matches whole paths") {
  CHECK(Glob("src/**").matches("src"));
  CHECK(Glob("src/**/*.{c,h}").matches("src/a/b/x.h"));
  CHECK(Glob("{a,b/{c,d}}/x").matches("b/d/x"));
  CHECK(Glob("**/.env").matches(".env"));
  CHECK_FALSE(Glob("*.c").matches("src/x.c"));
  CHECK_FALSE(Glob("src/**").matches("srcs/x"));
  CHECK_FALSE(Glob("*/x").matches("/x"));
  CHECK(Glob("a/*/x").may_match_below("a/b"));
  CHECK_FALSE(Glob("a/*/x").may_match_below("a/b/x"));
}

TEST_CASE("text is read as editors save it") {
  CHECK(decode_text("\xEF\xBB\xBFx") == "x");
  CHECK(decode_text(std::string("\xFF\xFE\xE9\x00\x3D\xD8\x00\xDE", 8)) == "é😀");
  CHECK(decode_text(std::string("\xFE\xFF\x00x", 4)) == "x");
  CHECK_FALSE(is_utf8("\xED\xA0\x80"));
  CHECK(utf8_prefix("aé", 2) == "a");
  CHECK(printable("é\x1b[2J\r\xff\n") == "é\\x1b[2J\\x0d\\xff\n");
}

TEST_CASE("replacing a file keeps its mode and its link, and leaves nothing behind") {
  namespace fs = std::filesystem;
  const test::Scratch scratch;
  const auto file = scratch.write("real", "old");
  fs::permissions(file, fs::perms(0750));
  fs::create_symlink("real", scratch.path() / "link");
  REQUIRE(replace_file(scratch.path() / "link", "new"));
  CHECK(scratch.read("real") == "new");
  CHECK(fs::status(file).permissions() == fs::perms(0750));
  CHECK(fs::is_symlink(scratch.path() / "link"));
  CHECK(std::distance(fs::directory_iterator(scratch.path()), {}) == 2);
}

TEST_CASE("reading refuses what is too large or could block") {
  const test::Scratch scratch;
  CHECK(read_file(scratch.write("four", "1234"), 4).value() == "1234");
  CHECK(read_file(scratch.path() / "four", 3).error().code == Code::validation);
  REQUIRE(::mkfifo((scratch.path() / "pipe").c_str(), 0600) == 0);
  CHECK_THAT(read_file(scratch.path() / "pipe").error().message, test::says("not a regular file"));
}

}  // namespace
