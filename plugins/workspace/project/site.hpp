// One folder under survey: what a detector reads there, and how it reports.
#pragma once

#include "survey.hpp"

namespace tenon::project {

/// File names are relative to the folder.
class Site {
 public:
  Site(Survey& whole, const Part& part)
      : survey(whole),
        path(part.folder),
        node_workspace(part.node_workspace),
        files(whole.tree.folder(path)) {}

  Survey& survey;
  const std::string& path;
  const std::optional<std::string>& node_workspace;
  const Folder& files;

  bool is_root() const { return path.empty(); }
  const Folder& folder(std::string_view name) { return survey.tree.folder(path_in(path, name)); }
  std::optional<std::string> text(std::string_view file) { return survey.tree.text(path_in(path, file)); }
  const Json& json(std::string_view file) { return survey.tree.json(path_in(path, file)); }
  const Json& toml(std::string_view file) { return survey.tree.toml(path_in(path, file)); }
  void note(std::string_view file, std::string_view fact) { survey.tree.note(path_in(path, file), fact); }

  /// Adds a language or a build system, with the file that shows it. The proposals that follow are its own.
  void found(std::string_view stack, std::string_view file, std::string_view fact);
  /// Adds a stack that only describes the layout, such as "monorepo".
  void found_layout(std::string_view stack, std::string_view file, std::string_view fact);
  void propose(Proposal proposal);
  /// Proposes the scripts that validate the folder, each after `launcher` or else after one of `others`.
  /// Tells whether one of them runs tests.
  bool propose_scripts(Runner runner, std::string_view launcher, const Words& others = {});

  /// Whether a command for a folder above also checks this one's part in `stack`.
  bool is_covered(std::string_view stack) const;
  /// Whether a folder above builds or tests. Native code below it is then built its way, as an extension is.
  bool is_built_from_above() const;
  /// Whether this folder has a proposal whose role is from `first` to `last`.
  bool has_proposal(Role first = Role::tests, Role last = Role::lint) const;

 private:
  std::string stack_;
};

}  // namespace tenon::project
