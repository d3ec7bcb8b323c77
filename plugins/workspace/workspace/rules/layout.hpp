// What settings, modules and defaults say about a project. It is made once for a host.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rules/rule.hpp"
#include "tenon/contracts/workspace/sessions.hpp"

namespace tenon::workspace {

/// A part of the agent's view.
struct Area {
  std::string path;
  std::string source;  ///< On the host.
  Ruling ruling;
};

/// The innermost area that holds `path`, or null.
const Area* area_of(const std::vector<Area>& areas, std::string_view path);

using Folders = std::set<std::string, std::less<>>;

struct Layout {
  std::string root;
  std::string home;
  std::string state;                      ///< This module's state folder.
  std::vector<std::string> busy_folders;  ///< Tenon's own, which it writes at any time.
  std::uint64_t undo_bytes = 0;           ///< How much one session may copy.
  std::vector<Area> areas;                ///< Those at their real path. The project is the first.
  /// For an area that the user named through a link: that name, and its real path.
  std::map<std::string, std::string> aliases;
  Rules rules;
  /// The modules' rules, each as a text, for comparing.
  std::set<std::string> contributed;
  /// Those among `rules` that hide. A repository adds none.
  Rules hiding_rules;
  /// Those among them that open what a default closes.
  Rules openings;
  /// For a worker: the folders, such as ~/.aws, whose own files of credentials are not masked.
  std::vector<std::string> open_folders;
  /// For a link at the root that has the name of a file of secrets: its target, and its own path.
  std::map<std::string, std::string> secret_links;
  /// A setting or a module has a pattern that can name something far down in the project.
  bool has_patterns = false;
  /// It is the result of with_only().
  bool is_apart = false;
  /// To its file system, `.GIT` is `.git`.
  bool ignores_case = false;

  static Result<Layout> load(const Call& call);

  /// The same rules, over other areas.
  Layout with_only(const Places& places) const;

  /// The rules, followed by those that the disk adds now: for the repositories in `folders`, and for the
  /// targets of the links that a rule names there.
  Rules rules_with(const Folders& folders) const;
  /// A rule that names a link in one of `folders` holds for its target too.
  Rules with_link_targets(Rules all, const Folders& folders) const;

  /// Where this project's lock, journal and undo data are.
  std::string project_state() const;
  bool holds_a_dependency(std::string_view path) const;
  /// A path as results and messages give it.
  std::string shown(std::string_view path) const;
};

}  // namespace tenon::workspace
