#include "root/workspace.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "common/toml.hpp"
#include "common/workspace_members.hpp"
#include "tenon/json.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/glob.hpp"

namespace tenon::runtime {
namespace {

namespace fs = std::filesystem;
using Patterns = std::vector<std::string>;

struct Members {
  Patterns included;
  Patterns excluded;
};

std::string manifest_text(const fs::path& file) {
  constexpr std::size_t largest_manifest = std::size_t{4} << 20;
  return read_text(file, largest_manifest).value_or("");
}

bool any_matches(const Patterns& patterns, const fs::path& folder) {
  return std::ranges::any_of(patterns,
                             [&](const auto& pattern) { return Glob(pattern).matches(folder.native()); });
}

/// The deepest folder that the patterns speak of decides.
bool covers(const Members& members, const fs::path& package) {
  for (auto folder = package; !folder.empty(); folder = folder.parent_path()) {
    if (any_matches(members.excluded, folder)) return false;
    if (any_matches(members.included, folder)) return true;
  }
  return false;
}

void add_node_pattern(Members& members, const std::string& pattern) {
  if (pattern.starts_with('!')) {
    members.excluded.push_back(pattern.substr(1));
  } else {
    members.included.push_back(pattern);
  }
}

Patterns strings_in(const Json& list) {
  Patterns strings;
  for (const auto& item : list) {
    if (item.is_string()) strings.push_back(item.get<std::string>());
  }
  return strings;
}

Members json_members(const fs::path& file, std::string_view key) {
  const auto manifest = parse_json(manifest_text(file), "", {.comments = true, .duplicate_keys = true});
  if (!manifest) return {};
  const Json& declared = member(*manifest, key);
  Members members;
  for (const auto& pattern : strings_in(declared.is_object() ? member(declared, "packages") : declared)) {
    add_node_pattern(members, pattern);
  }
  return members;
}

Members pnpm_members(const fs::path& root) {
  const std::string text = manifest_text(root / "pnpm-workspace.yaml");
  if (text.empty()) return {};
  try {
    const YAML::Node manifest = YAML::Load(text);
    Members members;
    for (const auto& pattern : manifest["packages"]) add_node_pattern(members, pattern.Scalar());
    return members;
  } catch (const YAML::Exception&) {
    return {};
  }
}

Json toml_manifest(const fs::path& file) {
  return parse_toml(manifest_text(file)).value_or(Json());
}

Members cargo_members(const fs::path& root) {
  const Json manifest = toml_manifest(root / "Cargo.toml");
  const Json& workspace = member(manifest, "workspace");
  if (!workspace.is_object()) return {};
  Members members{strings_in(member(workspace, "members"))};
  // A path dependency is a member without being listed.
  for (const Json* table : {&member(workspace, "dependencies"), &member(manifest, "dependencies"),
                            &member(manifest, "dev-dependencies"), &member(manifest, "build-dependencies")}) {
    for (const auto& dependency : *table) members.included.emplace_back(text_of(dependency, "path"));
  }
  // Cargo excludes a folder with all below it, except for members that are named without a glob.
  for (const auto& folder : strings_in(member(workspace, "exclude"))) {
    if (!has(members.included, folder)) members.excluded.push_back(folder);
    std::erase_if(members.included, [&](const std::string& pattern) {
      return contains(pattern, "*") && pattern.starts_with(concat(trim(folder, "/"), '/'));
    });
  }
  return members;
}

Members uv_members(const fs::path& root) {
  const Json manifest = toml_manifest(root / "pyproject.toml");
  const Json& workspace = member(member(member(manifest, "tool"), "uv"), "workspace");
  return {strings_in(member(workspace, "members")), strings_in(member(workspace, "exclude"))};
}

/// A CMakeLists.txt or meson.build with no project() call builds only as part of the one above it.
bool is_fragment_of(const fs::path& root, const fs::path& package, std::string_view name,
                    const CommentSyntax& syntax) {
  const auto declares_project = [&](const std::string& text) {
    return !calls_of("project", without_comments(text, syntax)).empty();
  };
  bool fragment = false;
  for (auto folder = package; !folder.empty(); folder = folder.parent_path()) {
    std::error_code ignored;
    if (!fs::exists(root / folder / name, ignored)) continue;
    if (declares_project(manifest_text(root / folder / name))) return false;
    fragment = true;
  }
  return fragment && declares_project(manifest_text(root / name));
}

/// The members that a layout implies: a Tauri app's crate, and the usual folders where no list says
/// otherwise.
Members implied_members(const fs::path& root) {
  const auto holds = [&](const char* name) { return ::access((root / name).c_str(), F_OK) == 0; };
  if (std::ranges::none_of(std::array{"package.json", "turbo.json", "nx.json", "lerna.json"}, holds))
    return {};
  Members members{{"src-tauri"}};
  if (json_members(root / "package.json", "workspaces").included.empty() &&
      json_members(root / "lerna.json", "packages").included.empty() && pnpm_members(root).included.empty()) {
    members.included.insert(members.included.end(), {"apps/*", "packages/*", "bridges/*"});
    if (holds("nx.json")) members.included.emplace_back("libs/*");
  }
  return members;
}

}  // namespace

bool workspace_includes(const fs::path& root, const fs::path& package) {
  const auto text = [&](std::string_view name) { return manifest_text(root / name); };
  const std::array declared{
      json_members(root / "package.json", "workspaces"),
      json_members(root / "lerna.json", "packages"),
      pnpm_members(root),
      implied_members(root),
      cargo_members(root),
      uv_members(root),
      Members{go_work_members(text("go.work"))},
      Members{maven_modules(text("pom.xml"))},
      Members{gradle_projects(concat(text("settings.gradle"), '\n', text("settings.gradle.kts")))},
      Members{cmake_subfolders(text("CMakeLists.txt"))},
      Members{text("meson.build").empty() ? Patterns{} : Patterns{"subprojects/*"}},
  };
  return std::ranges::any_of(declared, [&](const Members& members) { return covers(members, package); }) ||
         is_fragment_of(root, package, "CMakeLists.txt", cmake_comments) ||
         is_fragment_of(root, package, "meson.build", hash_comments);
}

}  // namespace tenon::runtime
