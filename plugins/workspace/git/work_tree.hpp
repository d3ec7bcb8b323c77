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

struct IndexEntry {
  /// "MODE ID STAGE", as `update-index --index-info` takes it.
  std::string facts;
  std::string name;

  bool is_a_submodule() const { return facts.starts_with("160000"); }
  bool is_in_conflict() const { return !facts.ends_with('0'); }
};

Result<std::vector<IndexEntry>> read_index(const Repository& repository, const Words& pathspecs);

/// Takes the names in `removed` out of the index, and then puts `added` in.
Result<> rewrite_index(const Repository& repository, const Words& removed,
                       const std::vector<IndexEntry>& added);

/// Runs a command that takes pathspecs, for just these names. With none, it does not run.
Result<> change_names(const Repository& repository, const Words& command, const Words& names);

/// Fails unless git may write all these files. `deed` is such as "the switch".
Result<> check_may_write(const Repository& repository, const Words& names, std::string_view deed);

/// Fails where git would remove a folder, or a file on the way, to make room for one of these files.
Result<> check_nothing_is_in_the_way(const Repository& repository, const Words& names);

/// Refuses files that git would pass through a filter's program. Without it, they would be stored or written
/// in the wrong form, such as in the clear.
Result<> refuse_filtered(const Repository& repository, const Words& names);

/// By name: the blob in the index of each file under `pathspecs` that has a staged change.
Result<std::map<std::string, std::string>> read_staged_ids(const Repository& repository,
                                                           const Words& pathspecs);

/// Makes the index hold these files as they are now, or lack them if they are gone.
Result<> stage(const Repository& repository, const Words& names);

}  // namespace tenon::git
