// Git's own copies of the files that it tracks. Git runs unconfined here, so it is only asked what its
// index and objects hold: no command refreshes the index, applies a filter or fetches.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "rules/layout.hpp"
#include "watch/tree.hpp"

namespace tenon::workspace {

struct GitKnowledge {
  /// By path: the blob that has exactly the file's bytes.
  std::unordered_map<std::string, std::string> blobs;
  Folders ignored_folders;
};

/// Empty where there is no repository, or git cannot read it.
GitKnowledge ask_git(const Layout& layout, const Tree& tree);

/// By name. A blob that git no longer has is left out.
Result<std::unordered_map<std::string, std::string>> read_blobs(const Layout& layout,
                                                                const std::vector<std::string>& names);

}  // namespace tenon::workspace
