#include <array>
#include <utility>

#include "stacks/detectors.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::project {
namespace {

/// Keeps the cost of a profile from growing with the repository.
constexpr std::size_t most_members_listed = 32;

void detect_tauri(Survey& survey, const Folder& app, std::string_view prefix) {
  if (!app.has_folder("src-tauri")) return;
  const Folder crate(app.path() / "src-tauri");
  const auto settings = crate.first_file({"tauri.conf.json", "tauri.conf.json5", "Tauri.toml"});
  if (settings.empty()) return;
  const auto file = concat(prefix, "src-tauri/", settings);
  for (const auto* stack : {"rust", "tauri"}) survey.found(stack, file, "a Tauri app");
  if (survey.commands.empty() && crate.has_file("Cargo.toml")) {
    survey.propose("cargo check --manifest-path " + shell_word(concat(prefix, "src-tauri/Cargo.toml")));
  }
}

void detect_member(Survey& survey, const std::string& prefix) {
  constexpr auto manifests = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"package.json", "node"}, {"Cargo.toml", "rust"}, {"go.mod", "go"}, {"pyproject.toml", "python"}});
  const Folder folder(survey.root.path() / prefix);
  for (const auto& [file, stack] : manifests) {
    if (folder.has_file(file) && !has(survey.stacks, stack)) {
      survey.found(stack, concat(prefix, file), concat("a ", stack, " member"));
    }
  }
  detect_tauri(survey, folder, prefix);
}

/// Where else a monorepo may keep an app: the top folders, and what package.json lists.
std::vector<std::string> other_members(Survey& survey) {
  auto folders = survey.root.subfolders();
  const Json package = survey.json("package.json");
  const Json& declared = member(package, "workspaces");
  for (const Json& item : declared.is_object() ? member(declared, "packages") : declared) {
    const std::string pattern = item.is_string() ? item.get<std::string>() : "";
    if (pattern.empty() || pattern.starts_with('/') || contains(pattern, "..")) continue;
    if (!pattern.ends_with("/*")) folders.push_back(pattern);
    if (!pattern.ends_with("/*")) continue;
    const auto parent = pattern.substr(0, pattern.size() - 1);
    for (const auto& name : Folder(survey.root.path() / parent).subfolders())
      folders.push_back(parent + name);
  }
  std::erase(folders, "node_modules");
  folders.resize(std::min(folders.size(), 2 * most_members_listed));
  return folders;
}

}  // namespace

void detect_layout(Survey& survey) {
  detect_tauri(survey, survey.root, "");
  for (const auto* file : {"pnpm-workspace.yaml", "turbo.json", "nx.json", "lerna.json"}) {
    if (survey.root.has_file(file)) survey.found("monorepo", file, "a monorepo's settings");
  }
  for (const std::string_view name : {"apps", "packages", "bridges"}) {
    if (!survey.root.has_folder(name)) continue;
    const Folder group(survey.root.path() / name);
    auto members = group.subfolders();
    // With an __init__.py it is one Python package, as Django's `apps` often is.
    if (members.empty() || group.has_file("__init__.py")) continue;
    survey.found("monorepo", concat(name, '/'),
                 concat("holds ", members.size(), members.size() == 1 ? " folder" : " folders"));
    if (name == "bridges") survey.found("bridge", concat("bridges/", members.front()), "a bridge");
    if (name == "apps" && group.has_folder("desktop")) {
      survey.found("desktop", "apps/desktop", "a desktop app");
      detect_member(survey, "apps/desktop/");
    }
    members.resize(std::min(members.size(), most_members_listed));
    for (const auto& folder : members) detect_member(survey, concat(name, '/', folder, '/'));
  }
  if (!has(survey.stacks, "monorepo") || has(survey.stacks, "tauri")) return;
  for (const auto& folder : other_members(survey))
    detect_tauri(survey, Folder(survey.root.path() / folder), folder + '/');
}

}  // namespace tenon::project
