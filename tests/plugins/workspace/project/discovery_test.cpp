#include <sys/stat.h>

#include "contributed.hpp"
#include "fixture.hpp"

namespace tenon::test {

TEST_CASE("a desktop repository shows all its stacks") {
  const auto profile = profile_of(
      {{"package.json", package_with({{"repo:check", "npm run desktop:build && npm run bridge:doctor"}})},
       {"Cargo.toml", "[package]\nname = \"x\"\n"},
       {"apps/desktop/src-tauri/tauri.conf.json", "{}"},
       {"bridges/chat/Cargo.toml", ""}});
  CHECK(project::summary(profile) ==
        "Project profile: tauri; workspace: mixed; stacks: node, rust, tauri, desktop, bridge, monorepo\n"
        "Validation commands: npm run repo:check\n");
}

TEST_CASE("kind and workspace follow the languages and the layout") {
  const auto [files, expected] = GENERATE(table<Files, std::string>({
      {Files{}, "unknown unknown"},
      {{{"Makefile", ""}}, "make single-package"},
      {{{"package.json", R"({"workspaces": []})"}, {"apps/.gitkeep", ""}}, "node single-package"},
      {{{"package.json", R"({"workspaces": {"packages": ["a"]}})"}}, "node monorepo"},
      {{{"package.json", "{}"}, {"turbo.json", ""}}, "node monorepo"},
      {{{"packages/a/package.json", "{}"}}, "node monorepo"},
      {{{"package.json", "{}"}, {"apps/api/go.mod", ""}}, "mixed mixed"},
      {{{"package.json", "{}"}, {"src-tauri/tauri.conf.json", "{}"}}, "tauri mixed"},
      {{{"Cargo.toml", "[workspace]\nmembers = ['a']"}}, "rust monorepo"},
      {{{"Cargo.toml", "[workspace]"}}, "rust single-package"},
      {{{"setup.py", ""}, {"apps/__init__.py", ""}, {"apps/shop/models.py", ""}}, "python single-package"},
      {{{"pom.xml", "<module>a</module>"}}, "maven monorepo"},
      {{{"package.json/file", ""}}, "unknown unknown"},
  }));
  const auto profile = profile_of(files);
  CHECK(concat(profile.kind, ' ', profile.workspace) == expected);
}

TEST_CASE("the cap binds discovery and not configured commands") {
  const Files files{{"package.json", package_with({{"test", "x"}, {"typecheck", "x"}, {"lint", "x"}})}};
  const auto discovered = profile_of(files);
  CHECK(discovered.validation_commands == Strings{"npm run test", "npm run typecheck"});
  CHECK_THAT(evidence_of(discovered), says("leaves out npm run lint"));
  CHECK_FALSE(discovered.commands_configured);
  const auto commands = GENERATE(Strings{"a", "b --fix", "c"}, Strings{});
  const auto configured = profile_of(files, {.validation_commands = commands, .max_validation_commands = 1});
  CHECK(configured.validation_commands == commands);
  CHECK(configured.commands_configured);
}

TEST_CASE("a manifest is read as editors save it") {
  const std::string plain = R"({"scripts": {"test": "x"}})";
  std::string wide = "\xFF\xFE";
  for (const char letter : plain) wide += {letter, '\0'};
  for (const auto& text : {wide, concat("\xEF\xBB\xBF", plain, "\r\n"), "// note\n" + plain}) {
    CHECK(commands_of({{"package.json", text}}) == Strings{"npm run test"});
  }
}

TEST_CASE("a manifest that cannot be used becomes evidence") {
  const auto [file, content, evidence] = GENERATE(table<std::string, std::string, std::string>({
      {"package.json", "{\n\"scripts\" {}}", "package.json:2: invalid JSON"},
      {"package.json", "[]", "package.json: not a JSON object"},
      {"package.json", R"({"scripts": ["test"], "workspaces": 1, "packageManager": 2})", "a Node project"},
      {"package.json", std::string(5 << 20, ' '), "package.json: not read, since it is larger than 4 MiB"},
      {"Cargo.toml", "\n[[[", "Cargo.toml:2: invalid TOML"},
      {"pyproject.toml", "[tool", "pyproject.toml:1: invalid TOML"},
  }));
  const auto profile = profile_of({{file, content}});
  CHECK(profile.kind != "unknown");
  CHECK_THAT(evidence_of(profile), says(evidence));
}

TEST_CASE("a pipe in a manifest's place does not block") {
  const Scratch root;
  REQUIRE(::mkfifo((root.path() / "package.json").c_str(), 0600) == 0);
  CHECK_THAT(evidence_of(project::discover(project::Folder(root.path()), {})),
             says("package.json: not read, since it is not a regular file"));
}

TEST_CASE("another module's detector adds to the profile where its marker exists") {
  const Scratch scratch;
  scratch.write("src/App.nimble", "");
  const project::Folder root(scratch.path());
  Json descriptor{{"name", "nim"},
                  {"module", "crown"},
                  {"markers", {"*.nims", "src/*.nimble"}},
                  {"stack", "nim"},
                  {"commands", {"nimble test"}}};
  Result<project::Detection> answer = project::Detection{.commands = {"more"}};
  const auto detected = [&] {
    return project::discover(root, {}, {project::apply_detector(descriptor, root, [&] { return answer; })});
  };
  CHECK(detected().kind == "nim");
  CHECK(detected().validation_commands == Strings{"nimble test"});
  CHECK(detected().evidence == Strings{"src/App.nimble: matches detector 'nim' of module 'crown'"});

  descriptor["handler"] = true;
  CHECK(detected().validation_commands == Strings{"nimble test", "more"});
  answer = fail(Code::timeout, "too slow");
  CHECK(detected().evidence == Strings{"detector 'nim' of module 'crown' is left out: too slow"});
  descriptor["markers"] = {"*.nims", "../*"};
  CHECK(detected().evidence.empty());
  descriptor["markers"] = "*.nims";
  CHECK_THAT(evidence_of(detected()), says("markers: expected an array"));
}

}  // namespace tenon::test
