#include "kernel/catalog/guards.hpp"

#include "common/project_bundles.hpp"
#include "common/requirements.hpp"

namespace tenon::runtime {
namespace {

bool is_guard(const Manifest& manifest) {
  return !manifest.fault.empty() || std::ranges::any_of(guarding_kinds, [&](std::string_view kind) {
    return lists(manifest.dynamic, kind) ||
           std::ranges::find(manifest.contributions, kind, &Contribution::kind) !=
               manifest.contributions.end();
  });
}

}  // namespace

std::set<std::string_view> guards_among(const std::vector<const Installed*>& modules) {
  ModuleNames guards;
  RequirementGraph needs;
  for (const Installed* it : modules) {
    if (is_guard(it->manifest)) guards.push_back(it->manifest.name);
    ModuleNames& names = needs[it->manifest.name];
    for (const Requirement& needed : it->manifest.requirements) names.push_back(needed.name);
  }
  std::set<std::string_view> names;
  for (const auto& [name, way] : follow_requirements(guards, needs)) names.insert(name);
  return names;
}

}  // namespace tenon::runtime
