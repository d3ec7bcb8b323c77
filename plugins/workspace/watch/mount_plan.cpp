#include "watch/mount_plan.hpp"

#include "disk/paths.hpp"

namespace tenon::workspace {
namespace {

MountKind kind_for(Access access, bool folder) {
  if (access <= Access::memory) return MountKind::writable;
  if (access <= Access::read_only) return MountKind::read_only;
  if (access == Access::outside) return MountKind::scratch;
  return folder ? MountKind::hidden_folder : MountKind::hidden_file;
}

}  // namespace

Result<> check_root(const Layout& layout) {
  if (layout.root != "/tmp" && !lies_in(layout.home, layout.root)) return {};
  return fail(Code::forbidden,
              concat("the sandbox does not start in ", layout.root, ", which would show it ",
                     layout.root == "/tmp" ? "every program's temporary files" : "the whole home folder"),
              "Change to a project's folder, or name one with -C.");
}

Result<std::vector<Mount>> plan_mounts(const std::vector<Area>& areas, const Survey& survey,
                                       const Owners& unlock) {
  // Outside the areas there are only the system's folders, which are read-only.
  const auto access_at = [&](std::string_view path) {
    const Area* area = area_of(areas, path);
    const Access own = area != nullptr ? area->ruling.access : Access::read_only;
    const Ruling* rule =
        area == nullptr || area->source == area->path ? strictest(survey.rules, path, unlock) : nullptr;
    return rule != nullptr ? std::max(own, rule->access) : own;
  };
  std::map<std::string, Mount> planned;  // A folder sorts before all that it holds.
  for (const Area& area : areas) {
    const auto stamp = stamp_of(area.source);
    const auto kind = kind_for(access_at(area.path), stamp && stamp->is_folder());
    if (stamp || kind == MountKind::scratch)
      planned.try_emplace(area.path, Mount{kind, area.path, area.source});
  }
  for (const auto& [path, entry] : survey.guarded) {
    const auto kind = kind_for(access_at(path), entry.stamp.is_folder());
    if (!entry.target && kind != kind_for(access_at(parent_of(path)), entry.stamp.is_folder()))
      planned.try_emplace(path, Mount{kind, path, path});
  }
  // What cannot be listed may hold anything.
  for (const std::string& path : survey.sealed) planned[path] = {MountKind::hidden_folder, path};

  std::vector<Mount> plan;
  Folders masked;
  for (auto& [path, mount] : planned) {
    if (std::ranges::any_of(steps_to(path, "/"), [&](const auto& step) { return masked.contains(step); }))
      continue;
    if (!is_utf8(path)) {
      return fail(Code::validation, concat(path, " is protected by a rule, but its name is not UTF-8"),
                  "Rename it.");
    }
    if (mount.kind == MountKind::hidden_folder) masked.insert(path);
    if (mount.kind > MountKind::read_only) mount.source.clear();
    plan.push_back(std::move(mount));
  }
  return plan;
}

}  // namespace tenon::workspace
