#include "fixture.hpp"

namespace tenon::test {

TEST_CASE("the package manager comes from settings, then the field, then the lockfile") {
  const Files files{{"package.json", R"({"packageManager": "pnpm@9.1.0+sha1.ab", "scripts": {"test": "x"}})"},
                    {"package-lock.json", "{}"}};
  CHECK(profile_of(files).validation_commands == Strings{"pnpm run test"});
  CHECK(profile_of(files, {.package_manager = "bun"}).validation_commands == Strings{"bun run test"});
  const auto [lockfile, manager] = GENERATE(table<std::string, std::string>(
      {{"yarn.lock", "yarn"}, {"bun.lockb", "bun"}, {"pnpm-lock.yaml", "pnpm"}, {"README.md", "npm"}}));
  CHECK(profile_of({{"package.json", R"({"packageManager": "rm -rf@1"})"}, {lockfile, ""}}).package_manager ==
        manager);
}

TEST_CASE("a crate is checked beside scripts that do not check it") {
  CHECK(commands_of({{"Cargo.toml", ""}}) == Strings{"cargo check"});
  CHECK(commands_of({{"Cargo.toml", ""}, {"package.json", package_with({{"dev", "x"}})}}) ==
        Strings{"cargo check"});
  CHECK(commands_of({{"Cargo.toml", ""}, {"package.json", package_with({{"ci", "x"}})}}) ==
        Strings{"npm run ci", "cargo check"});
  CHECK(commands_of({{"Cargo.toml", ""}, {"package.json", package_with({{"ci", "cargo check --locked"}})}}) ==
        Strings{"npm run ci"});
  CHECK(commands_of(
            {{"apps/my app/src-tauri/tauri.conf.json", ""}, {"apps/my app/src-tauri/Cargo.toml", ""}}) ==
        Strings{"cd 'apps/my app/src-tauri' && cargo check"});
}

TEST_CASE("Go tests each module of a workspace") {
  CHECK(commands_of({{"go.mod", "module x\n"}}) == Strings{"go test ./..."});
  CHECK(commands_of({{"go.work", "use (\n .\n ./api\n ../outside\n)\n"}}) ==
        Strings{"go test ./... ./api/..."});
}

TEST_CASE("Python runs its own test runner in its own environment") {
  const auto [files, command] = GENERATE(table<Files, std::string>({
      {{{"pyproject.toml", "[tool.pytest.ini_options]\r\n"}, {"uv.lock", ""}}, "uv run pytest"},
      {{{"pyproject.toml", "[tool.poetry.group.dev.dependencies]\npytest = '^8'"}}, "poetry run pytest"},
      {{{"requirements.txt", "flask"}, {"requirements-dev.txt", "pytest>=8"}}, "python3 -m pytest"},
      {{{"setup.cfg", "[tool:pytest]"}}, "python3 -m pytest"},
      {{{"setup.py", ""}, {"tests/test_a.py", "def test_a(): ..."}}, "python3 -m pytest"},
      {{{"uv.lock", ""}, {"tests/test_a.py", "class A(unittest.TestCase): ..."}},
       "uv run python -m unittest discover -s tests"},
      {{{"requirements.txt", "django"}, {"manage.py", ""}}, "python3 -m manage test"},
      {{{"pyproject.toml", "# pytest\n[tool.ruff]\nfix = true"}}, "python3 -m ruff check --no-fix"},
  }));
  CHECK(commands_of(files) == Strings{command});
}

TEST_CASE("a CMake chain is one command, with ctest only where there are tests") {
  const std::string build = "cmake -S . -B build && cmake --build build";
  CHECK(commands_of({{"CMakeLists.txt", "project(x)\n# enable_testing()\n#[[\ninclude(CTest)\n]]"}}) ==
        Strings{build});
  const std::string tests = GENERATE("ENABLE_TESTING ()", "include(CTest)", "add_subdirectory(tests)");
  CHECK(profile_of({{"CMakeLists.txt", tests}}, {.max_validation_commands = 1}).validation_commands ==
        Strings{build + " && ctest --test-dir build --output-on-failure"});
}

TEST_CASE("CMake presets are used where they are visible and work on Linux") {
  Files files{{"CMakeLists.txt", "enable_testing()"}, {"CMakePresets.json", R"({
    "include": ["cmake/more.json"],
    "configurePresets": [
      {"name": "base", "hidden": true, "binaryDir": "${sourceDir}/out/${presetName}", "inherits": "base"},
      {"name": "windows", "hidden": true,
       "condition": {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"}},
      {"name": "msvc", "inherits": ["base", "windows"]},
      {"name": "xcode", "generator": "Xcode"},
      {"name": "gcc", "inherits": "base"},
      {"name": "clang", "inherits": "base"}]})"}};
  CHECK(
      commands_of(files) ==
      Strings{"cmake --preset gcc && cmake --build out/gcc && ctest --test-dir out/gcc --output-on-failure"});
  files["cmake/more.json"] = R"({"include": ["../CMakePresets.json"],
    "buildPresets": [{"name": "i", "configurePreset": "clang", "targets": ["install"]},
                     {"name": "b", "configurePreset": "clang"}],
    "testPresets": [{"name": "t", "configurePreset": "clang"}]})";
  CHECK(commands_of(files) ==
        Strings{"cmake --preset clang && cmake --build --preset b && ctest --preset t"});
}

TEST_CASE("Meson, Maven and Gradle have their own commands") {
  CHECK(commands_of({{"meson.build", ""}}) ==
        Strings{"meson setup builddir && meson compile -C builddir && meson test -C builddir"});
  CHECK(commands_of({{"pom.xml", ""}}) == Strings{"mvn test"});
  CHECK(commands_of({{"build.gradle", ""}}) == Strings{"gradle test"});
  CHECK(commands_of({{"pom.xml", ""}, {"mvnw", ""}}) == Strings{"sh ./mvnw test"});
  const Scratch root;
  root.write("settings.gradle.kts", "");
  std::filesystem::permissions(root.write("gradlew", ""), std::filesystem::perms::owner_all);
  CHECK(project::discover(project::Folder(root.path()), {}).validation_commands == Strings{"./gradlew test"});
}

TEST_CASE("Make runs a target that exists and does no harm") {
  const auto [makefile, command] = GENERATE(table<std::string, std::string>({
      {"all:\r\n\tcc x.c\r\nunit \\\r\n test: all\r\n\t./a.out\r\n", "make test"},
      {"test := 1\n.PHONY: test\nall: ; cc x.c\n", "make"},
      {"test: style\nstyle:\n\t@$(FORMAT) .\ncheck:\n\t./run\n", "make test"},
      {"FORMAT = black\ntest: style\nstyle:\n\t@$(FORMAT) .\ncheck:\n\t./run\n", "make check"},
      {"deploy:\n\t./go\nci:\n\t$(MAKE) deploy\n", ""},
      {".DEFAULT_GOAL := help\nall:\n\tcc x.c\nhelp:\n\t@cat README\n", ""},
  }));
  CHECK(join(commands_of({{"Makefile", makefile}}), "; ") == command);
}

TEST_CASE("a Makefile beside another stack changes neither kind nor workspace") {
  const auto profile = profile_of({{"go.mod", ""}, {"Makefile", "all:\n\tgo build\n"}});
  CHECK(project::summary(profile) ==
        "Project profile: go; workspace: single-package; stacks: go, make\nValidation commands: go test "
        "./...\n");
}

}  // namespace tenon::test
