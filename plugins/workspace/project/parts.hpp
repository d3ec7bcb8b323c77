// The folders of a project that have a manifest of their own. The search is bounded, whatever the tree's
// size.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tree.hpp"

namespace tenon::project {

struct Part {
  std::string folder;
  /// The folder whose Node workspaces list it.
  std::optional<std::string> node_workspace;
};

struct Parts {
  /// The root comes first, and each folder before those in it.
  std::vector<Part> list;
  /// False where there are more than the limit.
  bool complete = true;
};

inline constexpr std::size_t most_parts = 128;

Parts find_parts(Tree& tree);

/// Whether a folder of this name holds what a project brings along or makes, and not its own code.
bool is_side_folder(std::string_view name);

}  // namespace tenon::project
