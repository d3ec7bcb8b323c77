// Tells which of a sandbox's changes need the user's consent: all but new files that git ignores, and changes
// to those that Tenon's own commands have made.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "undo/keeper.hpp"

namespace tenon::workspace {

/// What the user has agreed to, for one command.
enum class Consent : std::uint8_t { none, undoable, all };

/// Any thread may use it.
class Effects {
 public:
  /// With `remembers`, later sandboxes know its build output too.
  Effects(const Layout& layout, bool remembers);
  Effects(const Effects&) = delete;
  Effects& operator=(const Effects&) = delete;
  ~Effects();

  struct Assessment {
    /// The first path that needs more than the consent that was given.
    std::string objection;
    /// These are for note().
    std::vector<std::string> fresh;
    std::vector<std::string> output;
  };

  /// A `temporary` entry is made as mkstemp makes one. It may stay until the command ends, since the change
  /// that a person can judge is the rename that follows.
  Assessment assess(const Steps& steps, Consent given, bool temporary);
  /// Once the change has been made.
  void note(Assessment assessment);

  /// Whether the running command has made that file.
  bool is_fresh(const std::string& path);
  /// A temporary entry that is still there.
  std::optional<std::string> leftover();
  /// Removes what the running command has added. `keeper` may be null.
  void take_back(Keeper* keeper);
  void end_command();

 private:
  bool becomes_output(const std::string& folder);
  bool is_own(const std::string& path, const std::optional<Stamp>& stamp);

  const Layout& layout_;
  const bool remembers_;
  std::mutex mutex_;
  Sorter sorter_;
  /// With their identities, or 0 within a fresh folder. A folder sorts before all that it holds.
  std::map<std::string, std::uint64_t, std::less<>> fresh_;
  std::unordered_set<std::string> touched_;
  Edits finished_;
  TrialOutput of_trials_;
  TrialOutput of_commands_;
};

}  // namespace tenon::workspace
