#include "scripts/calls.hpp"

#include "common/workspace_members.hpp"
#include "tenon/support/glob.hpp"

namespace tenon::project {
namespace {

std::vector<Runner> runners_in(const Invocation& command) {
  std::vector<Runner> runners;
  if (command.names(package_script_runners) || command.names("deno")) runners.push_back(Runner::package);
  if (command.names("nx")) runners.push_back(Runner::nx);
  if (command.names("deno")) runners.push_back(Runner::deno);
  if (command.names("composer")) runners.push_back(Runner::composer);
  if (command.names("make gmake")) runners.push_back(Runner::make);
  if (command.names("just")) runners.push_back(Runner::just);
  return runners;
}

/// The names and globs by which it may call scripts.
Words callee_names(const Invocation& command) {
  const bool nx = command.names("nx");
  Words names;
  for (std::size_t i = command.first(); i < command.words().size(); ++i) {
    const std::string_view word = command.words()[i];
    if (word == "--" || command.is_option_value(i)) continue;
    const auto prefix = word.substr(0, word.find(':'));
    // As in `npm:lint`, Turborepo's `web#lint`, and Nx's `--targets=lint,test` and `web:lint`.
    const bool shorthand = prefix != word && is_among(prefix, "npm pnpm yarn bun");
    names.emplace_back(word.substr(shorthand ? prefix.size() + 1 : word.find('#') + 1));
    if (!nx) continue;
    for (const auto name : words_in(word, "=,:")) names.emplace_back(name);
  }
  const auto is_goal = [](const std::string& word) { return !word.starts_with('-') && !contains(word, "="); };
  if (is_among(command.program(), "make gmake") && std::ranges::count_if(names, is_goal) == 1)
    names.emplace_back(default_goal);
  return names;
}

/// Adds the tasks that Turborepo or Nx runs before those in `names`. One of the root keeps its "//#".
void add_prerequisite_tasks(Words& names, const std::string& folder, Tree& tree) {
  const Json& turbo =
      tree.json(path_in(folder, tree.folder(folder).has_file("turbo.jsonc") ? "turbo.jsonc" : "turbo.json"));
  const Json& nx = tree.json(path_in(folder, "nx.json"));
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const Json* tasks :
         {&member(turbo, "tasks"), &member(turbo, "pipeline"), &member(nx, "targetDefaults")}) {
      Words more = strings_of(member(member(*tasks, names[i]), "dependsOn"));
      if (tasks->contains("//#" + names[i])) more.push_back("//#" + names[i]);
      for (const auto& task : more) {
        auto name = task.starts_with("//#") ? task : std::string(trim(task.substr(task.find('#') + 1), "^"));
        if (!has(names, name)) names.push_back(std::move(name));
      }
    }
  }
}

/// The packages that it asks for, by name, folder or glob.
Words package_selectors(const Invocation& command) {
  Words selectors = command.values_of("--filter -F --workspace workspace --scope");
  const auto add = [&](std::string_view list) {
    for (const auto name : words_in(list, ",")) selectors.emplace_back(name);
  };
  if (command.names("npm")) add(join(command.values_of("-w"), ","));
  const bool nx = command.names("nx");
  if (nx) add(join(command.values_of("-p --projects"), ","));
  const bool one_project = nx && !command.names("run-many affected");
  for (const std::string_view word : command.words()) {
    if (one_project || (command.names("turbo") && contains(word, "#")))
      add(word.substr(0, word.find_first_of("#:")));
  }
  std::erase_if(selectors, [](const std::string& selector) { return selector.starts_with('!'); });
  return selectors;
}

bool is_selected(const Part& part, std::string_view selector, const std::string& from, Catalog& catalog) {
  // These add what a package depends on, or what has changed.
  if (contains(selector, "...") || contains(selector, "[")) return true;
  const auto name = catalog.package_name(part.folder);
  if (name_matches(selector, name) || selector == base_name(name) || selector == base_name(part.folder))
    return true;
  const auto path = resolve_from(from, trim(selector, "{}"));
  return path && (Glob(*path).matches(part.folder) || (!path->empty() && is_below(part.folder, *path)));
}

bool runs_everywhere(const Invocation& command) {
  return command.flag("--workspaces -ws --ws") == true || command.names("turbo nx lerna wsrun") ||
         (command.names("yarn") && command.names("workspaces")) ||
         (command.names("pnpm deno") && command.names("-r --recursive recursive"));
}

/// Empty where the command stays in its own package.
Words packages_meant_by(const Invocation& command, const std::string& from, Catalog& catalog, bool& spreads) {
  const Words selectors = package_selectors(command);
  Words folders;
  for (const Part& part : catalog.parts().list) {
    const auto selects = [&](const std::string& selector) {
      return is_selected(part, selector, from, catalog);
    };
    if (std::ranges::any_of(selectors, selects)) folders.push_back(part.folder);
    spreads |= !folders.empty() && contains(join(selectors, ""), "*");
  }
  if (!folders.empty()) return folders;
  if (selectors.empty() && !runs_everywhere(command) && command.values_of("--filter -F").empty()) return {};
  spreads = true;
  const auto& parts = catalog.parts().list;
  // Nx needs no list of its projects.
  const bool listed = !command.names("nx") && std::ranges::count(parts, from, &Part::node_workspace) > 0;
  for (const Part& part : parts) {
    if (listed ? part.node_workspace == from : is_below(part.folder, from)) folders.push_back(part.folder);
  }
  if (command.names("--include-workspace-root foreach")) folders.push_back(from);
  return folders;
}

}  // namespace

Words folders_meant_by(std::string_view path, const std::string& from, Catalog& catalog) {
  Words folders;
  if (contains(path, "$")) {
    for (const Part& part : catalog.parts().list) folders.push_back(part.folder);
  } else if (auto folder = resolve_from(from, path)) {
    folders.push_back(std::move(*folder));
  }
  return folders;
}

Calls scripts_called_by(const Invocation& command, const std::string& folder, Catalog& catalog) {
  Calls calls;
  if (!command.runs_scripts()) return calls;
  const Words moves = command.values_of("--prefix --cwd --dir --directory -C --working-dir");
  Words folders = moves.empty() ? Words{folder} : folders_meant_by(moves.back(), folder, catalog);
  if (command.names("pnpm") && command.names("-w --workspace-root")) folders = {""};
  // A package manager looks upward for its package.
  for (std::string& place : folders) {
    while (command.names("npm pnpm yarn bun") && !command.names("make") && !place.empty() &&
           catalog.file_name(place, Runner::package).empty())
      place.resize(folder_of(place).size());
  }
  const std::string top = folders.size() == 1 ? folders.front() : folder;
  if (!command.names("make gmake just composer")) {
    if (auto packages = packages_meant_by(command, top, catalog, calls.spreads); !packages.empty())
      folders = std::move(packages);
  }
  Words names = callee_names(command);
  if (command.names("turbo nx lerna")) add_prerequisite_tasks(names, top, catalog.tree());

  for (const auto& name : names) {
    if (name.starts_with("//#")) calls.scripts.push_back({top, Runner::package, name.substr(3)});
  }
  const auto runners = runners_in(command);
  for (const auto& place : folders) {
    for (const Runner runner : runners) {
      const Scripts& scripts = catalog.scripts(place, runner);
      for (const auto& name : names) {
        if (scripts.contains(name)) calls.scripts.push_back({place, runner, name});
        if (!contains(name, "*")) continue;
        for (const auto& script : scripts) {
          if (name_matches(name, script.first)) calls.scripts.push_back({place, runner, script.first});
        }
      }
    }
  }
  return calls;
}

}  // namespace tenon::project
