// The stacks whose one manifest leaves no choice of command.

#include "stacks/detectors.hpp"

namespace tenon::project {
namespace {

/// A C library often has a manifest for each language that wants to use it, and is developed with none of
/// them.
bool has_native_build(const Site& site) {
  return std::ranges::any_of(site.survey.proposals, [&](const Proposal& own) {
    return own.folder == site.path && is_among(own.stack, "cmake meson");
  });
}

}  // namespace

void detect_elixir(Site& site) {
  if (!site.files.has_file("mix.exs") || site.is_covered("elixir")) return;
  site.found("elixir", "mix.exs", "an Elixir project");
  site.propose(
      {.command = "mix test", .covers_below = contains(site.text("mix.exs").value_or(""), "apps_path")});
}

void detect_swift(Site& site) {
  if (!site.files.has_file("Package.swift") || has_native_build(site)) return;
  site.found("swift", "Package.swift", "a Swift package");
  const bool has_tests = contains(site.text("Package.swift").value_or(""), "testTarget");
  site.propose(has_tests ? Proposal{"swift test"} : Proposal{"swift build", Role::build});
}

void detect_dart(Site& site) {
  if (!site.files.has_file("pubspec.yaml")) return;
  site.found("dart", "pubspec.yaml", "a Dart package");
  const std::string program =
      contains(site.text("pubspec.yaml").value_or(""), "sdk: flutter") ? "flutter" : "dart";
  const bool has_tests = site.files.has_folder("test");
  if (has_tests) site.propose({program + " test"});
  // Tests compile only what they import. Flutter alone fails on hints of style.
  site.propose({program + (program == "dart" ? " analyze" : " analyze --no-fatal-infos"),
                has_tests ? Role::types : Role::build});
}

void detect_zig(Site& site) {
  if (!site.files.has_file("build.zig") || has_native_build(site)) return;
  site.found("zig", "build.zig", "a Zig project");
  const bool has_tests = contains(site.text("build.zig").value_or(""), "\"test\"");
  // Without the summary Zig prints nothing for a pass, and so nothing for zero tests.
  site.propose(has_tests ? Proposal{"zig build test --summary all"} : Proposal{"zig build", Role::build});
}

void detect_other_builds(Site& site) {
  if (!site.is_root() || site.has_proposal(Role::tests, Role::build)) return;
  const auto use = [&](std::string_view stack, std::string_view file, std::string command) {
    site.found(stack, file, concat("a ", stack, " build"));
    site.propose({std::move(command)});
  };
  const auto cabal = site.files.ending_in({".cabal", "cabal.project"});
  if (site.files.has_file("build.sbt")) {
    use("sbt", "build.sbt", "sbt test");
  } else if (site.files.has_file("stack.yaml")) {
    use("haskell", "stack.yaml", "stack test");
  } else if (!cabal.empty()) {
    use("haskell", cabal.front(), "cabal test all");
  } else if (const auto file = site.files.first_file({"MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE"});
             !file.empty()) {
    use("bazel", file, "bazel test //...");
  }
}

}  // namespace tenon::project
