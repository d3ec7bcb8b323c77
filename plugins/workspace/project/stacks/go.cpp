#include "common/workspace_members.hpp"
#include "stacks/detectors.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::project {
namespace {

/// Whether the nearest go.work above the site lists it; nothing where there is none.
std::optional<bool> is_in_go_workspace(Site& site) {
  for (std::string_view above = site.path; !above.empty();) {
    above = folder_of(above);
    const auto text = site.survey.tree.text(path_in(above, "go.work"));
    if (!text) continue;
    return std::ranges::any_of(go_work_members(*text),
                               [&](const auto& member) { return resolve_from(above, member) == site.path; });
  }
  return std::nullopt;
}

}  // namespace

void detect_go(Site& site) {
  const auto manifest = site.files.first_file({"go.mod", "go.work"});
  if (manifest.empty()) return;
  const auto listed = site.files.has_file("go.work") ? std::nullopt : is_in_go_workspace(site);
  if (listed == true) return;
  site.found("go", manifest, "a Go project");
  // `./...` stops at the edge of a module, so each module of a workspace is named.
  Words patterns;
  for (const auto& member : go_work_members(site.text("go.work").value_or(""))) {
    if (const auto folder = resolve_from("", member))
      patterns.push_back(shell_word("./" + path_in(*folder, "...")));
  }
  if (patterns.empty() && manifest == "go.mod") patterns.emplace_back("./...");
  if (patterns.empty()) return;
  if (patterns != Words{"./..."}) site.found_layout("monorepo", "go.work", "lists modules");
  // Go refuses a module that the workspace above it does not list.
  site.propose({concat(listed ? "GOWORK=off " : "", "go test ", join(patterns, " "))});
}

}  // namespace tenon::project
