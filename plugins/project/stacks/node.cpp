#include <array>
#include <utility>

#include "scripts/selection.hpp"
#include "stacks/detectors.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::project {
namespace {

constexpr std::string_view node_managers = "npm pnpm yarn bun";

std::string node_manager(Survey& survey, const Json& package) {
  if (is_among(survey.package_manager, node_managers)) return survey.package_manager;
  for (const auto field : {text_of(package, "packageManager"),
                           text_of(member(member(package, "devEngines"), "packageManager"), "name")}) {
    const auto name = trim(field.substr(0, field.find('@')));
    if (is_among(name, node_managers)) {
      survey.note("package.json", concat("the packageManager field names ", name));
      return std::string(name);
    }
    if (!field.empty()) survey.note("package.json", concat("unknown packageManager '", field, '\''));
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
    if (!survey.root.has_file(file)) continue;
    survey.note(file, concat("the package manager is ", name));
    return std::string(name);
  }
  return "npm";
}

Scripts package_scripts(const Json& package) {
  const Json& declared = member(package, "scripts");
  Scripts scripts;
  if (!declared.is_object()) return scripts;
  for (const auto& [name, body] : declared.get_ref<const Json::object_t&>()) {
    if (body.is_string()) scripts[name] = {body.get<std::string>(), {"pre" + name, "post" + name}};
  }
  return scripts;
}

}  // namespace

void detect_node(Survey& survey) {
  const auto manifest = survey.root.first_file({"package.json", "pnpm-workspace.yaml"});
  if (manifest.empty()) return;
  survey.found("node", manifest, "a Node project");
  const Json package = survey.json("package.json");
  const auto manager = node_manager(survey, package);
  if (survey.package_manager.empty()) survey.package_manager = manager;

  const Json& workspaces = member(package, "workspaces");
  if (!(workspaces.is_object() ? member(workspaces, "packages") : workspaces).empty()) {
    survey.found("monorepo", "package.json", "declares workspaces");
  }
  const auto selection = select_scripts(package_scripts(package));
  for (const auto& reason : selection.reasons) survey.note("package.json", reason);
  for (const auto& name : selection.chosen) survey.propose(concat(manager, " run ", shell_word(name)));
}

}  // namespace tenon::project
