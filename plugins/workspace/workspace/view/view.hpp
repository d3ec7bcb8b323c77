// The agent's view of the files, for one call: where a path leads, and which rule decides on it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "draft/overlay.hpp"
#include "rules/layout.hpp"

namespace tenon::workspace {

/// A path that passed the jail. It holds no link, so the disk is asked for exactly what was checked.
class JailedPath {
 public:
  const std::string& path() const { return path_; }  ///< Absolute, in the view.
  const std::string& real() const { return real_; }
  const std::string& shown() const { return shown_; }
  /// Something below it, where the whole folder has passed.
  JailedPath child(std::string_view name) const;
  /// For a path in the project that a session changed, whatever the rules say by now.
  static JailedPath recorded(const Layout& layout, const std::string& path) {
    return {path, path, layout.shown(path)};
  }

 private:
  friend class View;
  JailedPath(std::string path, std::string real, std::string shown)
      : path_(std::move(path)), real_(std::move(real)), shown_(std::move(shown)) {}

  std::string path_;
  std::string real_;
  std::string shown_;
};

struct Intent {
  bool write = false;
  /// Whether a link in the last place stands for its target.
  bool follow = true;
  Owners unlock;
  /// Whether an earlier part of the same change has replaced what is at a real path.
  std::function<bool(const std::string& real)> replaced;
  /// For a read whose caller needs no more than yes or no. Only the rules that hide are then looked at.
  bool only_hiding = false;
};

class View {
 public:
  /// `own_areas` gives the session's /tmp and virtual files, and runs only once a path leaves the project.
  /// `notable` are folders that are known to hold a repository, or a link that a rule names.
  View(const Layout& layout, Link link, Caller caller, std::function<Result<std::vector<Area>>()> own_areas,
       Folders notable, std::shared_ptr<const Overlay> files);

  Result<Decision> decide(std::string_view typed, const Intent& intent);
  /// Like decide(), with a refusal as an error.
  Result<JailedPath> admit(std::string_view typed, const Intent& intent);

  /// Fails if anything in the folder `real` is protected, as it would lie at each of `folders` in the view.
  Result<> admit_contents(const std::string& real, const std::vector<std::string>& folders,
                          const Owners& unlock) const;

  // These use the rules as the last decision left them.

  bool is_hidden(std::string_view path) const;
  const Rules& rules() const { return rules_; }
  const std::vector<Area>& areas() const { return areas_; }
  const Layout& layout() const { return layout_; }
  /// The disk, with the session's draft.
  const Overlay& files() const { return *files_; }

 private:
  struct Route {
    std::string path;
    std::vector<std::string> links;
    bool escapes = false;
  };

  /// A handler is given the real path of a file in the session's own folders, and may pass it on.
  Result<std::string> path_in_view(std::string path);
  Result<Route> follow(std::string_view typed, const Intent& intent);
  bool may_add_rules(const std::string& folder);
  void update_rules(Route route, bool only_hiding);
  Result<const Area*> enter(const std::string& path, bool to_stay);
  Ruling ruling_for(const std::string& path, const Owners& unlock) const;
  Decision decision(const std::string& path, const Ruling& ruling, bool write) const;

  const Layout& layout_;
  Link link_;
  Caller caller_;
  std::function<Result<std::vector<Area>>()> own_areas_;
  std::vector<Area> areas_;
  Folders folders_;
  Folders seen_;
  Rules rules_;
  bool has_all_rules_ = false;
  std::shared_ptr<const Overlay> files_;
};

/// The hint of a module for that path, or else the rule's own.
std::string hint_for(const Link& link, const std::string& shown, const std::string& rules_own);

/// "read-only (rule 'PATTERN', ORIGIN)", and the like.
std::string describe(const Ruling& ruling);
std::string link_refusal(const std::string& shown, const Ruling& ruling);

}  // namespace tenon::workspace
