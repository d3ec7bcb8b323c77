// An ignore pattern does not bind a file that git tracks. Ripgrep does not know which those are.
#pragma once

#include <string>
#include <vector>

namespace tenon::files {

/// Their real paths, at or below `folder`, in the project's own repository.
std::vector<std::string> tracked_yet_ignored(const std::string& root, const std::string& folder);

}  // namespace tenon::files
