// Making and applying git's own stashes. `git stash push` starts other programs, and would take hidden files
// along, so a stash is put together from its parts.
#pragma once

#include "repository.hpp"

namespace tenon::git {

struct Stashed {
  Words names;
  /// Read-only files, which keep their changes.
  Words left;
};

Result<Stashed> push_stash(const Repository& repository, const Words& paths,
                           const std::optional<std::string>& message, bool with_untracked);

/// Gives the names that it changed. The stash stays.
Result<Words> apply_stash(const Repository& repository, const std::string& id);

}  // namespace tenon::git
