#include "root/project_root.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <system_error>

#include "root/workspace.hpp"

namespace tenon::runtime {
namespace {

namespace fs = std::filesystem;

constexpr auto build_manifests = std::to_array<std::string_view>({"package.json",    "pnpm-workspace.yaml",
                                                                  "Cargo.toml",      "go.mod",
                                                                  "go.work",         "pyproject.toml",
                                                                  "setup.py",        "setup.cfg",
                                                                  "Pipfile",         "requirements.txt",
                                                                  "CMakeLists.txt",  "meson.build",
                                                                  "deno.json",       "deno.jsonc",
                                                                  "Gemfile",         "composer.json",
                                                                  "mix.exs",         "Package.swift",
                                                                  "pubspec.yaml",    "build.zig",
                                                                  "GNUmakefile",     "makefile",
                                                                  "Makefile",        "pom.xml",
                                                                  "build.gradle",    "build.gradle.kts",
                                                                  "settings.gradle", "settings.gradle.kts"});

bool holds_file(const fs::path& folder, std::string_view name) {
  struct stat status{};
  return ::stat((folder / name).c_str(), &status) == 0 && !S_ISDIR(status.st_mode);
}

bool is_marked_as_root(const fs::path& folder) {
  struct stat status{};
  return ::stat((folder / ".git").c_str(), &status) == 0 || holds_file(folder, "tenon.json") ||
         holds_file(folder, ".brass-agent.json");
}

bool holds_build_manifest(const fs::path& folder) {
  return std::ranges::any_of(build_manifests, [&](auto name) { return holds_file(folder, name); });
}

/// `start` and the folders above it that the search may rise to, nearest first.
std::vector<fs::path> folders_within_reach(const fs::path& start, std::vector<fs::path> ceilings) {
  for (auto& ceiling : ceilings) {
    std::error_code fault;
    if (auto real = fs::canonical(ceiling, fault); !fault) ceiling = std::move(real);
  }
  const auto out_of_reach = [&](const fs::path& folder) {
    return !folder.has_relative_path() || std::ranges::any_of(ceilings, [&](const fs::path& ceiling) {
      return std::ranges::mismatch(folder, ceiling).in1 == folder.end();
    });
  };
  std::vector<fs::path> folders{start};
  while (!out_of_reach(folders.back().parent_path())) folders.push_back(folders.back().parent_path());
  return folders;
}

}  // namespace

fs::path find_project_root(const fs::path& start, const std::vector<fs::path>& ceilings) {
  if (is_marked_as_root(start)) return start;
  const auto folders = folders_within_reach(start, ceilings);
  const auto marked = std::find_if(folders.begin() + 1, folders.end(), is_marked_as_root);
  if (marked != folders.end()) return *marked;

  // Membership is a matter of the package that holds `start`: a workspace that leaves out `**/test/**`
  // still includes someone who stands in a member's test folder.
  const auto package = std::ranges::find_if(folders, holds_build_manifest);
  if (package == folders.end()) return start;
  for (auto folder = folders.end() - 1; folder != package; --folder) {
    if (workspace_includes(*folder, package->lexically_relative(*folder))) return *folder;
  }
  return *package;
}

}  // namespace tenon::runtime
