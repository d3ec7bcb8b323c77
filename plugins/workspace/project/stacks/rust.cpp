#include "stacks/detectors.hpp"

namespace tenon::project {
namespace {

/// A file of the crates at or below the site that shows tests, or "".
std::string rust_test_sign(Site& site, bool with_members) {
  constexpr std::size_t most_sources = 32;
  Tree& tree = site.survey.tree;
  Words folders;
  for (const Part& part : site.survey.parts.list) {
    const Folder& crate = tree.folder(part.folder);
    if (part.folder != site.path && !(with_members && is_below(part.folder, site.path))) continue;
    if (!crate.has_file("Cargo.toml")) continue;
    const auto tests = path_in(part.folder, "tests");
    if (crate.has_folder("tests") &&
        (!tree.folder(tests).is_listed() || !tree.folder(tests).ending_in({".rs"}).empty() ||
         !tree.folder(tests).subfolders().empty()))
      return tests;
    if (crate.has_folder("src")) folders.push_back(path_in(part.folder, "src"));
  }
  std::size_t read = 0;
  for (std::size_t next = 0; next < folders.size(); ++next) {
    const Folder& folder = tree.folder(folders[next]);
    // With more sources than are read, tests are likelier than not.
    if (!folder.is_listed() || next == most_sources) return folders[next];
    for (const auto& name : folder.ending_in({".rs"})) {
      auto file = path_in(folders[next], name);
      if (++read > most_sources) return file;
      const auto text = tree.text(file).value_or("");
      if (contains(text, "#[test]") || contains(text, "::test") || contains(text, "cfg(test)") ||
          contains(text, "/// ```") || contains(text, "//! ```"))
        return file;
    }
    for (const auto& name : folder.subfolders()) folders.push_back(path_in(folders[next], name));
  }
  return {};
}

/// Cargo builds a crate below a workspace with it, unless the crate has a workspace of its own or is
/// excluded.
bool is_workspace_member(Site& site) {
  if (!site.is_covered("rust") || site.toml("Cargo.toml").contains("workspace")) return false;
  for (auto above = folder_of(site.path);; above = folder_of(above)) {
    const Json& workspace = member(site.survey.tree.toml(path_in(above, "Cargo.toml")), "workspace");
    for (const auto& excluded : strings_of(member(workspace, "exclude"))) {
      const auto folder = resolve_from(above, excluded);
      if (folder && (*folder == site.path || is_below(site.path, *folder))) return false;
    }
    if (workspace.is_object() || above.empty()) return true;
  }
}

}  // namespace

void detect_rust(Site& site) {
  if (!site.files.has_file("Cargo.toml") || is_workspace_member(site)) return;
  site.found("rust", "Cargo.toml", "a Rust project");
  const Json& workspace = member(site.toml("Cargo.toml"), "workspace");
  // An empty [workspace] table only keeps a package out of the workspace above it.
  if (!member(workspace, "members").empty())
    site.found_layout("monorepo", "Cargo.toml", "declares workspace members");
  const auto sign = rust_test_sign(site, workspace.is_object());
  if (!sign.empty()) site.survey.tree.note(sign, "a sign of Rust tests");
  // Without the flag, Cargo takes only the root package or the default members.
  site.propose({.command = concat(sign.empty() ? "cargo check" : "cargo test",
                                  workspace.is_object() ? " --workspace" : ""),
                .role = sign.empty() ? Role::build : Role::tests,
                .covers_below = workspace.is_object()});
}

}  // namespace tenon::project
