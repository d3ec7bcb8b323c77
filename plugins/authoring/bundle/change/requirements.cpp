#include "change/requirements.hpp"

#include <set>

#include "common/requirements.hpp"
#include "common/version.hpp"

namespace tenon::bundle {
namespace {

/// The modules by name. As in the host, one in an earlier folder hides a later one.
using World = std::map<std::string, Manifest>;

void add_module(World& world, const fs::path& folder) {
  if (auto manifest = Manifest::read(folder)) {
    const std::string name = manifest->name;
    world.try_emplace(name, std::move(*manifest));
  }
}

void add_folder(World& world, const fs::path& folder) {
  for (const auto& name : names_in(folder)) {
    if (!name.starts_with('.')) add_module(world, folder / name);
  }
}

void add_bundles(World& world, const Store& store, const Bundles& bundles) {
  for (const Installed& bundle : bundles) {
    for (const auto& module : bundle.modules) add_module(world, store.module_folder(bundle, module));
  }
}

struct Surroundings {
  World earlier;
  World later;
  World shipped;

  Surroundings(const Instance& instance, const Store& store) {
    const auto shipped_folder = instance.host_folder("prefix") / TENON_MODULES_FOLDER;
    add_folder(shipped, shipped_folder);
    World* into = &earlier;
    for (const fs::path folder : instance.module_folders()) {
      if (store.is_installed_folder(folder)) {
        into = &later;
      } else if (folder == shipped_folder) {
        into->insert(shipped.begin(), shipped.end());
      } else {
        add_folder(*into, folder);
      }
    }
  }

  World with(const Store& store, const Bundles& first, const Bundles& beneath) const {
    World world = earlier;
    add_bundles(world, store, first);
    add_bundles(world, store, beneath);
    world.insert(later.begin(), later.end());
    return world;
  }
};

RequirementGraph graph_of(const World& world) {
  RequirementGraph graph;
  for (const auto& [name, manifest] : world) {
    ModuleNames& needs = graph[name];
    for (const auto& needed : manifest.requirements) needs.emplace_back(needed.name);
  }
  return graph;
}

/// The way from `start` back to itself, or nothing.
std::string cycle_through(const World& world, std::string_view start) {
  const auto graph = graph_of(world);
  for (const auto& [name, way] : follow_requirements({start}, graph)) {
    if (has(graph.at(name), start)) return concat(join(way, " -> "), " -> ", start);
  }
  return {};
}

bool is_met(const World& world, const Requirement& requirement) {
  const auto found = world.find(requirement.name);
  if (found == world.end()) return requirement.name == "host";
  const auto version = Version::parse(found->second.version);
  return requirement.range.empty() || (version && in_range(*version, requirement.range) == true);
}

Error unmet(const Manifest& module, const Requirement& needed, const World& before, const World& after) {
  const auto name = one_line(needed.name);
  const auto start = concat("module '", one_line(module.name), "' requires ", name,
                            needed.range.empty() ? "" : "@", needed.range);
  if (const auto found = after.find(needed.name); found != after.end()) {
    return {Code::conflict, concat(start, ", but ", name, " would be ", one_line(found->second.version)),
            "Install versions that fit together in one command: `tenon bundle install A B`."};
  }
  if (before.contains(needed.name)) {
    return {Code::conflict, concat(start, ", which would be removed"),
            concat("Keep '", name, "', or remove '", one_line(module.name), "' too.")};
  }
  return {Code::not_found, concat(start, ", which is not installed"),
          concat("Install '", name, "' first, or both in one command: `tenon bundle install A B`.")};
}

Result<> check_owners(const Bundles& bundles) {
  std::map<std::string_view, std::string_view> owners;
  for (const Installed& bundle : bundles) {
    for (const auto& module : bundle.modules) {
      const auto [owner, first] = owners.emplace(module.name, bundle.name);
      if (first) continue;
      return fail(Code::conflict,
                  concat("the bundles '", owner->second, "' and '", bundle.name, "' both hold module '",
                         module.name, "'"),
                  concat("Keep one of them, as with `tenon bundle remove ", owner->second, "`."));
    }
  }
  return {};
}

/// Two modules may declare one name if settings switch one of them off, so this only warns.
void warn_of_contested_names(const World& world, const Manifest& module, std::vector<std::string>& warnings) {
  const auto claims = [](const Manifest& manifest) {
    std::set<std::string> labels;
    for (const Json& it : descriptors_in(manifest.document)) {
      if (has(std::array{"tool", "verb", "service"}, text_of(it, "kind")))
        labels.insert(concat(text_of(it, "kind"), " '", one_line(text_of(it, "name")), "'"));
    }
    return labels;
  };
  const auto own = claims(module);
  for (const auto& [name, other] : world) {
    if (name == module.name || own.empty()) continue;
    const auto theirs = claims(other);
    const auto shared = std::ranges::find_first_of(own, theirs);
    if (shared == own.end()) continue;
    warnings.push_back(concat("'", module.name, "' and '", one_line(name), "' both declare the ", *shared,
                              ", so one of them will fail. Add the other to modules.disabled."));
  }
}

Result<> check_nothing_breaks(const World& before, const World& after) {
  for (const auto& [name, manifest] : after) {
    for (const auto& needed : manifest.requirements) {
      if (is_met(before, needed) && !is_met(after, needed))
        return fail(unmet(manifest, needed, before, after));
    }
  }
  return {};
}

/// A project's bundle may require one of the user's.
Result<> check_projects(const Surroundings& around, const Store& store, const Bundles& before,
                        const Bundles& after) {
  for (const Store& set : store.all_sets()) {
    std::error_code ignored;
    if (set.scope() == Scope::user || !fs::exists(set.root(), ignored)) continue;
    const auto own = set.current().value_or(Generation{}).bundles;
    auto kept = check_nothing_breaks(around.with(store, own, before), around.with(store, own, after));
    if (kept) continue;
    kept.error().message =
        concat("in the project ", one_line(set.root().native()), ", ", kept.error().message);
    return kept;
  }
  return {};
}

/// Each guard and each module that one needs, with the way from that guard.
auto guards_in(const World& world) {
  ModuleNames guards;
  for (const auto& [name, manifest] : world) {
    if (is_guard(manifest)) guards.emplace_back(name);
  }
  return follow_requirements(guards, graph_of(world));
}

/// The host would keep the guard in `senior`, and the project would not get what it asked for.
Result<> check_guards_stay(const Surroundings& around, const Store& senior, const Installed& bundle) {
  TENON_TRY(current, senior.current());
  World world = around.earlier;
  add_bundles(world, senior, current.bundles);
  const auto guards = guards_in(world);
  const bool users = senior.scope() == Scope::user;
  const auto where = users ? "your own bundles" : concat("the project ", one_line(senior.root().native()));
  for (const Installed& held : current.bundles) {
    for (const auto& module : held.modules) {
      const auto guard = guards.find(module.name);
      if (guard == guards.end() || !bundle.holds(module.name) || held.sha256 == bundle.sha256) continue;
      return fail(
          Code::conflict,
          concat("this project's '", bundle.name, "' ", bundle.version, " would take the place of '",
                 module.name, "' ", module.version, " of ", where,
                 guard->second.size() == 1 ? ", which is a guard"
                                           : concat(", which the guard '", guard->second.front(), "' needs")),
          users
              ? concat("If you want the project's, install it for yourself too, or run `tenon bundle remove ",
                       held.name, "` and hold it in each project.")
              : "Install the same bundle in both projects, or remove it from the outer one.");
    }
  }
  return {};
}

/// The other sets that the host uses beside a project's: the user's, and those of the projects around it.
std::vector<Store> sets_above(const Instance& instance, const Store& store) {
  if (store.scope() == Scope::user) return {};
  auto sets = store.all_sets();
  const auto folders = instance.module_folders();
  std::erase_if(
      sets, [&](const Store& it) { return it.root() == store.root() || !has(folders, it.link().native()); });
  return sets;
}

}  // namespace

bool is_guard(const Manifest& manifest) {
  return std::ranges::any_of(guarding_kinds, [&](std::string_view kind) {
    const auto is_of_kind = [&](const Json& it) { return text_of(it, "kind") == kind; };
    return has(member(manifest.document, "dynamic"), kind) ||
           std::ranges::any_of(descriptors_in(manifest.document), is_of_kind) ||
           std::ranges::any_of(member(manifest.document, "contributions"), is_of_kind);
  });
}

Result<std::vector<std::string>> check_requirements(const Instance& instance, const Store& store,
                                                    const Bundles& before, const Bundles& after) {
  TENON_CHECK(check_owners(after));
  const Surroundings surroundings(instance, store);
  const bool of_project = store.scope() == Scope::project;
  TENON_TRY(users, of_project ? Store(instance, Scope::user).current() : Generation{});
  const World old_world = surroundings.with(store, before, users.bundles);
  const World world = surroundings.with(store, after, users.bundles);
  const auto seniors = sets_above(instance, store);
  std::vector<std::string> warnings;

  for (const Installed& bundle : after) {
    if (std::ranges::find(before, bundle.sha256, &Installed::sha256) != before.end()) continue;
    for (const Store& senior : seniors) TENON_CHECK(check_guards_stay(surroundings, senior, bundle));
    for (const auto& module : bundle.modules) {
      if (surroundings.shipped.contains(module.name)) {
        return fail(Code::conflict,
                    concat("module '", module.name, "' has the name of one that ships with Tenon"),
                    "Its author must rename it.");
      }
      TENON_TRY(manifest, Manifest::read(store.module_folder(bundle, module)));
      for (const auto& needed : manifest.requirements) {
        if (!is_met(world, needed)) return fail(unmet(manifest, needed, old_world, world));
      }
      if (const auto cycle = cycle_through(world, module.name); !cycle.empty()) {
        return fail(Code::conflict, concat("requirements would form a cycle: ", one_line(cycle)),
                    "An author must take one of them out of \"requires\".");
      }
      if (surroundings.earlier.contains(module.name))
        warnings.push_back(
            concat("'", module.name, "' is hidden by a module of that name in another folder."));
      warn_of_contested_names(world, manifest, warnings);
    }
  }
  TENON_CHECK(check_nothing_breaks(old_world, world));
  if (!of_project) TENON_CHECK(check_projects(surroundings, store, before, after));
  return warnings;
}

std::vector<std::pair<Requirement, const Installed*>> absent_requirements(const Instance& instance,
                                                                          const Store& store,
                                                                          const Bundles& added,
                                                                          const Bundles& after) {
  const auto users = store.scope() == Scope::project
                         ? Store(instance, Scope::user).current().value_or(Generation()).bundles
                         : Bundles();
  const World world = Surroundings(instance, store).with(store, after, users);
  std::vector<std::pair<Requirement, const Installed*>> absent;
  for (const Installed& bundle : added) {
    for (const auto& module : bundle.modules) {
      for (const Requirement& it :
           Manifest::read(store.module_folder(bundle, module)).value_or(Manifest()).requirements) {
        if (!world.contains(it.name)) absent.emplace_back(it, &bundle);
      }
    }
  }
  return absent;
}

}  // namespace tenon::bundle
