// What the detectors have found so far, in all folders.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scripts/reach.hpp"
#include "scripts/selection.hpp"

namespace tenon::project {

/// A command that could validate one folder.
struct Proposal {
  /// As typed in that folder. Steps that depend on one another are one command.
  std::string command;
  Role role = Role::tests;
  /// Commands that do the same without one of its programs, best first.
  Words alternatives;
  /// It also checks the folders below that have the same stack.
  bool covers_below = false;

  std::string folder;
  std::string stack;
  Reach reach;
  /// An earlier proposal runs it.
  bool redundant = false;
};

struct Survey {
  explicit Survey(Folder root) : tree(std::move(root)), parts(find_parts(tree)), catalog(tree, parts) {}
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  Tree tree;
  Parts parts;
  Catalog catalog;
  /// From the settings, or "".
  std::string wanted_manager;
  /// That one, else the first that a detector settles on.
  std::string package_manager;
  Words stacks;
  std::vector<Proposal> proposals;
  /// What no command checks, though it could be broken.
  Words unchecked;
};

}  // namespace tenon::project
