// The rules as one sandbox meets them, and what they have refused it.
#pragma once

#include <atomic>
#include <boost/unordered/unordered_flat_set.hpp>

#include "gate/exemptions.hpp"
#include "rules/survey.hpp"
#include "secrets/secret.hpp"

namespace tenon::workspace {

/// It belongs to the gate's thread, unless it says otherwise.
class Rulebook {
 public:
  Rulebook(const Layout& layout, Survey& survey, Owners unlock, const NamedPaths& named,
           const std::vector<std::string>& shown)
      : layout_(layout),
        survey_(survey),
        unlock_(std::move(unlock)),
        readable_(named.to_read),
        writable_(named.to_write) {
    if (!shown.empty()) with_shown_ = layout;
    for (const std::string& path : shown) with_shown_->areas.push_back({path, path, {Access::read_only}});
  }

  /// The rule that forbids a change of `path`, or null.
  const Ruling* closing(const std::string& path);
  /// The rule that hides `path`, or null.
  const Ruling* hiding(const std::string& path);
  /// For a file that no rule hides. `file` is open on it for reading, if it is given.
  std::optional<Secret> secret(const std::string& path, int file = -1,
                               const std::vector<std::string>& links = {}) const;
  const Layout& layout() const { return layout_; }
  const Rules& hiding_along(const std::string& path) {
    look_along(path);
    return hiding_rules_;
  }
  /// As the last question left them.
  const Rules& rules() const { return rules_; }
  /// For a path that is not closed: whether it is the repository's own.
  bool belongs_to_git(const std::string& path) const;

  std::string shown(const std::string& path) const { return layout_.shown(path); }
  void note_refusal(const std::string& path, const Ruling& ruling);
  void note_refusal(const std::string& cause, const Reversal& refusal);

  /// These two are for any thread. The first makes it look at the disk again when it is next asked.
  void begin_command() { stale_ = true; }
  std::vector<Reversal> take_refusals();

 private:
  void look_along(const std::string& path);

  const Layout& layout_;
  std::optional<Layout> with_shown_;
  Survey& survey_;
  const Owners unlock_;
  Exemptions readable_;
  Exemptions writable_;
  std::atomic<bool> stale_ = true;
  Folders notable_;
  boost::unordered_flat_set<std::string> seen_;
  Rules rules_;
  Rules hiding_rules_;
  std::mutex refusing_;
  std::map<std::string, Reversal> refusals_;
};

}  // namespace tenon::workspace
