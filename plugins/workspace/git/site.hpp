// Where the repository is, and what of the user's own git settings must reach the sandbox.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "tenon/error.hpp"
#include "words.hpp"

namespace tenon::git {

struct Site {
  /// The work tree. The project root is this folder or lies below it.
  std::string top;
  /// Differs from `common_folder` in a linked worktree.
  std::string own_folder;
  std::string common_folder;
  std::string hooks_folder;
  /// Settings that name no program, such as the user's name.
  std::map<std::string, std::string> settings;
  /// The names of the filters that have a program.
  std::set<std::string> filters;
  bool signs_commits = false;
  bool includes_settings = false;
  /// What git must see outside the workspace: lists of ignored files and of attributes, and the user's hooks.
  Words readable;
  /// The folders of objects that it borrows.
  Words borrowed;
};

/// What git has said of each work tree, for as long as the files that it read stay as they are.
struct KnownSites {
  std::mutex mutex;
  std::map<std::string, std::pair<std::string, Site>> by_top;
};

/// This alone runs git outside the sandbox, where the user's settings are. It asks `git config` and
/// `git rev-parse`, which start no program and read no index.
Result<Site> find_site(const std::string& root, KnownSites& known);

/// From the system's folders if it is there, and never from the project at `top`.
Result<std::string> find_git(const std::string& top);

}  // namespace tenon::git
