// The parts of a git repository that decide what the user's own git will run.
#pragma once

#include <optional>
#include <string>

#include "rules/rule.hpp"

namespace tenon::workspace {

struct Repository {
  std::string work_tree;
  std::string own_folder;     ///< `.git`, or what that file or link leads to.
  std::string common_folder;  ///< Another one for a linked worktree.

  /// The one whose `.git` is in `folder`.
  static std::optional<Repository> at(const std::string& folder);

  /// The nearest one that holds `folder`.
  static std::optional<Repository> around(std::string folder);

  /// The files beside each `.gitignore` that name what git ignores, weakest first.
  std::vector<std::string> exclude_files(const std::string& home) const;
  /// A `.git` file can name any folder, and only git's own may come into view that way.
  bool is_genuine() const;
  /// The size of an object's id.
  std::size_t id_bytes() const;
  /// The files that it tracks, from the top of the work tree, and sorted.
  std::vector<std::string> tracked_names() const;
  /// Its folders are for the git tools alone. Its configuration and hooks are closed even to those.
  void add_rules(Rules& rules, const std::string& home) const;
};

Ruling git_ruling(std::string pattern, Access access);

}  // namespace tenon::workspace
