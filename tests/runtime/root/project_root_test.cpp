#include "root/project_root.hpp"

#include <sys/stat.h>

#include <map>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

namespace fs = std::filesystem;
using tenon::runtime::find_project_root;
using tenon::test::Scratch;
using Files = std::map<std::string, std::string>;

/// The root as seen from `start`. All paths are relative to a folder just below the ceiling.
std::string root_from(const std::string& start, const Files& files) {
  const Scratch ceiling;
  for (const auto& [name, content] : files) ceiling.write("top/" + name, content);
  const auto top = ceiling.path() / "top";
  fs::create_directories(top / start);
  return find_project_root(top / start, {ceiling.path()}).lexically_relative(top);
}

/// Whether a workspace file at the top claims the package in `folder`.
bool claims(const std::string& name, const std::string& content, const std::string& folder) {
  const auto root = root_from(folder + "/src", {{name, content}, {folder + "/Makefile", ""}});
  REQUIRE((root == "." || root == folder));
  return root == ".";
}

}  // namespace

TEST_CASE("the nearest settings file or .git marks the root, whatever manifests lie between") {
  const std::string marker = GENERATE("tenon.json", ".brass-agent.json", ".git", ".git/HEAD");
  CHECK(root_from("a/b/c", {{".git/HEAD", ""}, {"a/" + marker, ""}, {"a/b/package.json", "{}"}}) == "a");
  CHECK(root_from("a", {{".git/HEAD", ""}, {"a/" + marker, ""}}) == "a");
}

TEST_CASE("without a marker the nearest build manifest is the root, else the start folder") {
  CHECK(root_from("a/b/c", {{"package.json", "{}"}, {"a/go.mod", ""}}) == "a");
  CHECK(root_from("a/b", {{"README.md", ""}, {"tenon.json/file", ""}}) == "a/b");
}

TEST_CASE("the search never rises to a ceiling or above one") {
  const Scratch top;
  for (const auto* name : {".git", "home/.git", "home/me/.git", "home/me/package.json", "home/me/a/b/file",
                           "home/men/tenon.json", "home/men/a/file", "home/you/a/file"}) {
    top.write(name, "");
  }
  fs::create_directory_symlink("home/me", top.path() / "link");
  const std::vector ceilings{fs::path(), top.path() / GENERATE("home/me", "home/me/", "link")};
  for (const auto* start : {"home/me/a/b", "home/me", "home", "home/you/a"}) {
    CHECK(find_project_root(top.path() / start, ceilings) == top.path() / start);
  }
  CHECK(find_project_root(top.path() / "home/men/a", ceilings) == top.path() / "home/men");
  CHECK(find_project_root("/", {}) == "/");
}

TEST_CASE("a workspace claims its members and no other folder") {
  const auto [name, content] = GENERATE(table<std::string, std::string>({
      {"package.json", "\xEF\xBB\xBF{\"workspaces\": [\"./libs/*/\", \"!libs/old\", 3]}\r\n"},
      {"package.json", R"({"workspaces": {"packages": ["libs/{core,new}"], "nohoist": ["**"]}})"},
      {"lerna.json", R"({"packages": ["libs/core"]})"},
      {"pnpm-workspace.yaml", "packages:\r\n  # all\r\n  - 'libs/**'\r\n  - \"!libs/old\"\r\n"},
      {"pnpm-workspace.yaml", "packages: [libs/core]\ncatalog:\n  other: ^1\n"},
      {"Cargo.toml", "[workspace]\nmembers = [\n \"libs/*\", # \"other\"\n]\nexclude = [\"libs/old\"]\n"},
      {"Cargo.toml", "[workspace]\nmembers = ['libs/core', 'libs/o*']\nexclude = ['libs']\n"},
      {"Cargo.toml", "[workspace]\n[dependencies]\nlog = '1'\ncore = { path = 'libs/core' }\n"},
      {"pyproject.toml", "[tool.uv.workspace]\nmembers = ['libs/*']\nexclude = ['libs/old']\n"},
      {"go.work", "go 1.22\r\n\r\nuse (\r\n\t./libs/core // main\r\n\t// ./libs/old\r\n)\r\n"},
      {"go.work", "use \"./libs/core\"\nreplace (\n x => ./other\n)\n"},
      {"pom.xml", "<modules><module> libs/core </module><!-- <module>other</module> --></modules>"},
      {"settings.gradle", "rootProject.name = 'other'\ninclude 'x',\n  ':libs:core'\n// include 'other'\n"},
      {"settings.gradle.kts", "include(\n  \"x\",\n  \"libs:core\"\n)\n/* include(\"other\") */\n"},
      {"settings.gradle.kts", "include(\"c\")\nproject(\":other\").projectDir = file(\"libs/core\")\n"},
      {"CMakeLists.txt", "ADD_SUBDIRECTORY (${PROJECT_SOURCE_DIR}/libs/core b)\n# add_subdirectory(other)"},
  }));
  CAPTURE(name, content);
  CHECK(claims(name, content, "libs/core"));
  CHECK(claims(name, content, "libs/core/examples/one"));
  CHECK_FALSE(claims(name, content, "libs/old"));
  CHECK_FALSE(claims(name, content, "other"));
}

TEST_CASE("an excluded folder inside a member still belongs to the workspace") {
  CHECK(root_from("libs/a/test", {{"pnpm-workspace.yaml", "packages: ['libs/**', '!**/test/**']"},
                                  {"libs/a/package.json", "{}"}}) == ".");
}

TEST_CASE("nested workspaces lead to the outermost") {
  CHECK(root_from("a/b", {{"pom.xml", "<module>a</module>"},
                          {"a/pom.xml", "<module>b</module>"},
                          {"a/b/pom.xml", ""}}) == ".");
}

TEST_CASE("a CMake or Meson file with no project belongs to the project above it") {
  const std::string name = GENERATE("CMakeLists.txt", "meson.build");
  CHECK(root_from("a/b", {{name, "project(x)"}, {"a/" + name, ""}, {"a/b/" + name, "# project(y)"}}) == ".");
  CHECK(root_from("a/b", {{name, "project(x)"}, {"a/" + name, "project(y)"}, {"a/b/" + name, ""}}) == "a");
}

TEST_CASE("a broken workspace file claims nothing") {
  const std::string name = GENERATE("package.json", "pnpm-workspace.yaml", "Cargo.toml", "pyproject.toml");
  const std::string content = GENERATE(as<std::string>(), "{\"workspaces\": [\"a\"", "packages", "[1]", "",
                                       "packages: {a: b}", "workspace = 1", std::string(100000, '['));
  CHECK_FALSE(claims(name, content, "a"));
}

TEST_CASE("a TOML key with very many dots does not overflow the stack") {
  std::string key = "a";
  for (int dots = GENERATE(9999, 500000); dots > 0; --dots) key += ".a";
  CHECK_FALSE(claims("Cargo.toml", key + " = 1", "a"));
}

TEST_CASE("a pipe in a manifest's place does not block the search") {
  const Scratch ceiling;
  const auto package = ceiling.write("top/a/go.mod", "").parent_path();
  REQUIRE(::mkfifo((ceiling.path() / "top/package.json").c_str(), 0600) == 0);
  CHECK(find_project_root(package, {ceiling.path()}) == package);
}
