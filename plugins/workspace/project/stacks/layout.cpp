#include "stacks/detectors.hpp"

namespace tenon::project {
namespace {

void detect_tauri(Site& app) {
  if (!app.files.has_folder("src-tauri")) return;
  const auto settings =
      app.folder("src-tauri").first_file({"tauri.conf.json", "tauri.conf.json5", "Tauri.toml"});
  if (settings.empty()) return;
  for (const auto* stack : {"rust", "tauri"})
    app.found_layout(stack, concat("src-tauri/", settings), "a Tauri app");
}

}  // namespace

void detect_layout(Site& site) {
  detect_tauri(site);
  if (!site.is_root()) return;
  for (const auto* file : {"pnpm-workspace.yaml", "turbo.json", "nx.json", "lerna.json"}) {
    if (site.files.has_file(file)) site.found_layout("monorepo", file, "a monorepo's settings");
  }
  for (const std::string_view name : {"apps", "packages", "bridges"}) {
    if (!site.files.has_folder(name)) continue;
    const Folder& group = site.survey.tree.listed(name);
    const auto members = group.subfolders();
    // With an __init__.py it is one Python package, as Django's `apps` often is.
    if (members.empty() || group.has_file("__init__.py")) continue;
    site.found_layout("monorepo", concat(name, '/'),
                      concat("holds ", members.size(), members.size() == 1 ? " folder" : " folders"));
    if (name == "bridges") site.found_layout("bridge", concat("bridges/", members.front()), "a bridge");
    if (name == "apps" && group.has_folder("desktop"))
      site.found_layout("desktop", "apps/desktop", "a desktop app");
  }
}

}  // namespace tenon::project
