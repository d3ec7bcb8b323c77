#include <array>
#include <utility>

#include "stacks/detectors.hpp"

namespace tenon::project {
namespace {

constexpr std::string_view node_managers = "npm pnpm yarn bun";

/// The manager that one folder names, or "".
std::string manager_named_in(Tree& tree, std::string_view folder) {
  const auto manifest = path_in(folder, "package.json");
  const Json& package = tree.json(manifest);
  for (const auto field : {text_of(package, "packageManager"),
                           text_of(member(member(package, "devEngines"), "packageManager"), "name")}) {
    const auto name = trim(field.substr(0, field.find('@')));
    if (is_among(name, node_managers)) {
      tree.note(manifest, concat("the packageManager field names ", name));
      return std::string(name);
    }
    if (!field.empty()) tree.note(manifest, concat("unknown packageManager '", field, '\''));
  }
  // Bun can write a yarn.lock beside its own, and a package-lock.json is the likeliest to be a stray.
  constexpr auto signs = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"pnpm-lock.yaml", "pnpm"},
      {"bun.lock", "bun"},
      {"bun.lockb", "bun"},
      {"yarn.lock", "yarn"},
      {"package-lock.json", "npm"},
      {"npm-shrinkwrap.json", "npm"},
      {"pnpm-workspace.yaml", "pnpm"},
      {".yarnrc.yml", "yarn"},
      {"bunfig.toml", "bun"},
  });
  for (const auto& [file, name] : signs) {
    if (!tree.folder(folder).has_file(file)) continue;
    tree.note(path_in(folder, file), concat("the package manager is ", name));
    return std::string(name);
  }
  return {};
}

std::string node_manager(Site& site) {
  if (is_among(site.survey.wanted_manager, node_managers)) return site.survey.wanted_manager;
  for (std::string_view folder = site.node_workspace ? *site.node_workspace : site.path;;
       folder = folder_of(folder)) {
    if (auto name = manager_named_in(site.survey.tree, folder); !name.empty()) return name;
    if (folder.empty()) return "npm";
  }
}

bool has_test_files(Site& site) {
  return std::ranges::any_of(std::array{"", "test", "tests", "src"}, [&](std::string_view name) {
    return (name.empty() || site.files.has_folder(name)) &&
           !site.folder(name)
                .ending_in({".test.ts", ".test.tsx", ".test.js", ".spec.ts", ".spec.js"})
                .empty();
  });
}

/// Nx runs targets that no package.json shows.
void propose_nx_tests(Site& site) {
  const std::string command = "node_modules/.bin/nx run-many -t test";
  const Reach reach = reach_of(command, site.path, site.survey.catalog);
  const auto has_own_targets = [&](const Part& part) {
    return site.survey.tree.folder(part.folder).has_file("project.json");
  };
  if (std::ranges::none_of(site.survey.parts.list, has_own_targets)) return;
  if (!reach.hazard) return site.propose({command});
  site.survey.unchecked.push_back(concat("the target 'test' of Nx is left out: ", *reach.hazard));
}

}  // namespace

void detect_node(Site& site) {
  const auto manifest = site.files.first_file({"package.json", "pnpm-workspace.yaml"});
  if (manifest.empty()) return;
  site.found("node", manifest, "a Node project");
  const auto manager = node_manager(site);
  if (site.survey.package_manager.empty()) site.survey.package_manager = manager;

  const Json& workspaces = member(site.json("package.json"), "workspaces");
  if (!(workspaces.is_object() ? member(workspaces, "packages") : workspaces).empty()) {
    site.found_layout("monorepo", "package.json", "declares workspaces");
  }
  // npm runs any manager's scripts on the node_modules that it left.
  if (site.propose_scripts(Runner::package, manager + " run", manager == "npm" ? Words{} : Words{"npm run"}))
    return;
  if (site.files.has_file("nx.json")) propose_nx_tests(site);
  if (manager == "bun" && !site.is_built_from_above() && has_test_files(site)) site.propose({"bun test"});
}

}  // namespace tenon::project
