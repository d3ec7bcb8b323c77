#include "stacks/detectors.hpp"

namespace tenon::project {

void detect_rust(Survey& survey) {
  if (!survey.root.has_file("Cargo.toml")) return;
  survey.found("rust", "Cargo.toml", "a Rust project");
  const Json manifest = survey.toml("Cargo.toml");
  // An empty [workspace] table only keeps a package out of the workspace above it.
  const bool has_members = !member(member(manifest, "workspace"), "members").empty();
  if (has_members) survey.found("monorepo", "Cargo.toml", "declares workspace members");
  if (survey.commands.empty()) survey.propose("cargo check");
}

}  // namespace tenon::project
