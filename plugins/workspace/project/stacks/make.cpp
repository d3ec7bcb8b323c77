#include "common/workspace_members.hpp"
#include "scripts/hazards.hpp"
#include "stacks/detectors.hpp"

namespace tenon::project {
namespace {

/// Whether the default goal, with all that it needs, is no chore.
bool only_builds(const Scripts& targets, const std::string& goal) {
  constexpr std::string_view chores =
      "help usage clean distclean install uninstall run start dev serve up down push upload sync format fmt "
      "flash";
  std::vector<std::string> reached{goal};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    // `all: clean build` still builds.
    if (is_among(reached[i], chores) && (i == 0 || reached[i] != "clean")) return false;
    const auto target = targets.find(reached[i]);
    if (target == targets.end()) continue;
    if (has(words_in(target->second.body), "sudo")) return false;
    for (const auto& needed : target->second.companions) {
      if (targets.contains(needed) && !has(reached, needed)) reached.push_back(needed);
    }
  }
  return true;
}

bool is_usable_target(Site& site, Runner runner, const std::string& name) {
  Catalog& catalog = site.survey.catalog;
  const Scripts& targets = catalog.scripts(site.path, runner);
  const auto target = targets.find(name);
  if (target == targets.end()) return false;
  auto fault = reach_of({site.path, runner, name}, catalog).hazard;
  if (target->second.companions.empty() && is_placeholder(target->second.body)) fault = "it is a placeholder";
  if (fault)
    site.note(catalog.file_name(site.path, runner), concat("target '", name, "' is left out: ", *fault));
  return !fault;
}

bool propose_test_target(Site& site, Runner runner, std::string_view program) {
  for (const std::string name : {"test", "tests", "check", "verify", "validate", "ci", "doctor", "health"}) {
    if (!is_usable_target(site, runner, name)) continue;
    site.propose({concat(program, ' ', name)});
    return true;
  }
  return false;
}

}  // namespace

void detect_just(Site& site) {
  const auto file = site.survey.catalog.file_name(site.path, Runner::just);
  if (file.empty() || site.has_proposal(Role::tests, Role::tests)) return;
  site.found("just", file, "recipes for just");
  propose_test_target(site, Runner::just, "just");
}

void detect_make(Site& site) {
  const auto file = site.survey.catalog.file_name(site.path, Runner::make);
  // A Makefile beside a CMake cache is CMake's output. One below the root counts only for want of other
  // tests.
  if (file.empty() || site.files.has_file("CMakeCache.txt")) return;
  if (!site.is_root() && (site.has_proposal(Role::tests, Role::tests) || site.is_built_from_above())) return;
  const bool alone = !site.has_proposal();
  site.found("make", file, "a Make project");
  if (propose_test_target(site, Runner::make, "make") || !site.is_root()) return;
  const Scripts& targets = site.survey.catalog.scripts(site.path, Runner::make);
  const std::string& goal = targets.find(default_goal)->second.companions.front();
  if (alone && only_builds(targets, goal) && is_usable_target(site, Runner::make, goal))
    site.propose({"make", Role::build});
  if (!site.has_proposal(Role::types) && is_usable_target(site, Runner::make, "lint"))
    site.propose({"make lint", Role::lint});
}

}  // namespace tenon::project
