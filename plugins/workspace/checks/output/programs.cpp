#include "output/programs.hpp"

#include <array>

#include "tenon/support/text.hpp"

namespace tenon::checks {
namespace {

struct Source {
  std::string_view programs;
  /// `%` stands for the program.
  std::string_view fix;
};

constexpr std::string_view node_dependencies =
    "vitest jest mocha ava jasmine tap tsc vue-tsc tsx ts-node eslint prettier biome oxlint turbo nx lerna "
    "playwright "
    "react-scripts ng next vite svelte-check nyc c8 run-s run-p npm-run-all concurrently cross-env";

constexpr std::array sources{
    Source{node_dependencies, "Install the project's dependencies, as `npm install` does"},
    Source{"uv poetry pdm pipenv hatch tox nox", "Install it, for example with `pipx install %`"},
    Source{"pytest mypy ruff flake8 pylint pyright black coverage",
           "Install it in the project's environment, for example with `python3 -m pip install %`"},
    Source{"pnpm yarn bun", "Install it, for example with `npm install --global %`"},
    Source{"bunx", "Install Bun"},
    Source{"node npm npx", "Install Node.js"},
    Source{"python python3", "Install Python, so that `%` is on PATH"},
    Source{"cargo rustc", "Install Rust, for example with rustup"},
    Source{"java", "Install a JDK, and set JAVA_HOME"},
    Source{"mvn mvnw", "Install Maven, or allow the host from which its wrapper downloads"},
    Source{"gradle gradlew", "Install Gradle, or allow the host from which its wrapper downloads"},
    Source{"dotnet", "Install the .NET SDK"},
    Source{"ruby bundle", "Install Ruby with Bundler"},
    Source{"rspec rake rails gems", "Install the project's gems with `bundle install`"},
    Source{"phpunit pest phpstan", "Install the project's dependencies with `composer install`"},
    Source{"mix", "Install Elixir"},
    Source{"cmake ctest", "Install CMake"},
    Source{"go deno php composer swift dart flutter zig sbt stack cabal bazel just make meson ninja gcc g++ "
           "cc c++ "
           "clang clang++ docker golangci-lint shellcheck",
           "Install %"},
};

const Source* source_of(std::string_view program) {
  const auto* found =
      std::ranges::find_if(sources, [&](const Source& it) { return has(split(it.programs, ' '), program); });
  return found == sources.end() ? nullptr : found;
}

}  // namespace

bool is_known_program(std::string_view name) {
  return source_of(name) != nullptr;
}

bool is_node_dependency(std::string_view name) {
  return source_of(name) == &sources.front();
}

std::string absence_of(std::string_view program) {
  if (program == "mvnw" || program == "gradlew")
    return concat("the program behind ", program, " is not installed");
  return program == "gems" ? "the project's gems are not installed" : concat(program, " is not installed");
}

std::string install_hint(std::string_view program) {
  const Source* source = source_of(program);
  return concat(join(split(source != nullptr ? source->fix : "Install % in a folder on PATH", '%'), program),
                ", or name other commands under project.validationCommands in tenon.json.");
}

}  // namespace tenon::checks
