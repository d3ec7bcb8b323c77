#include "gate/mount_plan.hpp"

#include "disk/paths.hpp"

namespace tenon::workspace {

Result<> check_root(const Layout& layout) {
  if (layout.root != "/tmp" && !lies_in(layout.home, layout.root)) return {};
  return fail(Code::forbidden,
              concat("the sandbox does not start in ", layout.root, ", which would show it ",
                     layout.root == "/tmp" ? "every program's temporary files" : "the whole home folder"),
              "Change to a project's folder, or name one with -C.");
}

std::vector<Mount> plan_mounts(const Layout& layout, const std::vector<Area>& own_areas,
                               const GateTerms& gate, bool drafting) {
  std::map<std::string, Mount> planned;  // A folder sorts before all that it holds.
  for (const Area& area : layout.areas) {
    const bool gated = gate.writable && area.ruling.access == Access::writable;
    if (stamp_of(area.source))
      planned.try_emplace(area.path, Mount{MountKind::read_only, area.path, area.source, gated});
  }
  for (const Area& area : own_areas) {
    const bool writable = area.ruling.access <= Access::memory && (!drafting || area.path == "/tmp");
    if (area.ruling.access == Access::outside) {
      planned.try_emplace(area.path, Mount{MountKind::scratch, area.path});
    } else if (stamp_of(area.source)) {
      planned.try_emplace(
          area.path, Mount{writable ? MountKind::writable : MountKind::read_only, area.path, area.source});
    }
  }
  std::vector<Mount> plan;
  plan.reserve(planned.size() + layout.aliases.size() + 1);
  for (auto& [path, mount] : planned) plan.push_back(std::move(mount));
  if (gate.hides) plan.push_back({MountKind::hidden_folder, std::string(empty_folder)});
  for (const auto& [name, real] : layout.aliases) plan.push_back({MountKind::link, name, real});
  return plan;
}

}  // namespace tenon::workspace
