#include "kernel/catalog/guards.hpp"

#include <map>

#include "common/project_bundles.hpp"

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
  std::vector<std::string_view> pending;
  for (const Installed* it : modules) {
    if (is_guard(it->manifest)) pending.push_back(it->manifest.name);
  }
  if (pending.empty()) return {};
  std::multimap<std::string_view, const Manifest*> by_name;
  for (const Installed* it : modules) by_name.emplace(it->manifest.name, &it->manifest);
  std::set<std::string_view> names;
  while (!pending.empty()) {
    auto [found, end] = by_name.equal_range(pending.back());
    pending.pop_back();
    if (found == end || !names.insert(found->first).second) continue;
    for (; found != end; ++found) {
      for (const Requirement& needed : found->second->requirements) pending.push_back(needed.name);
    }
  }
  return names;
}

}  // namespace tenon::runtime
