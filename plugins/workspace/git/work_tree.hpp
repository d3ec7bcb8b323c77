// The state of the work tree and the index, and the staging of files.
#pragma once

#include "repository.hpp"

namespace tenon::git {

/// One line of `git status`.
struct Item {
  enum class Kind : std::uint8_t { tracked, conflicted, untracked, ignored };
  Kind kind = Kind::tracked;
  /// Git's letters, or '.' for no change.
  char staged = '.';
  char unstaged = '.';
  /// That of a folder ends in a slash.
  std::string name;
  std::optional<std::string> old_name;
  /// The blob in the index, for a tracked file.
  std::string staged_id;
};

struct State {
  /// By their keys, such as "branch.head".
  std::map<std::string, std::string, std::less<>> headers;
  /// Without what the repository does not show.
  std::vector<Item> items;
};

/// `options` go to `git status`, and end with the pathspecs.
Result<State> read_state(const Repository& repository, const Words& options);

/// Refuses files that git would pass through a filter's program. Without it, they would be stored or written
/// in the wrong form, such as in the clear.
Result<> refuse_filtered(const Repository& repository, const Words& names);

/// By name: the blob in the index of each file under `pathspecs` that has a staged change.
Result<std::map<std::string, std::string>> read_staged_ids(const Repository& repository,
                                                           const Words& pathspecs);

/// Makes the index hold these files as they are now, or lack them if they are gone.
Result<> stage(const Repository& repository, const Words& names);

}  // namespace tenon::git
