// The members that a folder's manifests declare, as globs from that folder. A leading `!` excludes.
#pragma once

#include "tree.hpp"
#include "words.hpp"

namespace tenon::project {

/// From package.json, pnpm-workspace.yaml and lerna.json.
Words node_workspaces(Tree& tree, std::string_view folder);
/// From a Cargo or uv workspace, Dart's pub workspace, and the folders that go.mod puts in a module's place.
Words other_workspaces(Tree& tree, std::string_view folder);

}  // namespace tenon::project
