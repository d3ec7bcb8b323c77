// Tells which of a sandbox's changes need the user's consent: all but new files that git ignores, and changes
// to those that Tenon's own commands have made.
#pragma once

#include <set>

#include "undo/savepoint.hpp"

namespace tenon::workspace {

/// What the user has agreed to, for one command.
enum class Consent : std::uint8_t { none, undoable, all };

/// Any thread may use it.
class Effects {
 public:
  /// With `remembers`, later sandboxes know its build output too. Its savepoints go into the folder
  /// `storage`.
  Effects(const Layout& layout, bool remembers, std::string storage);
  Effects(const Effects&) = delete;
  Effects& operator=(const Effects&) = delete;
  ~Effects();

  /// What the running command has done at a path.
  struct Touch {
    bool fresh = false;
    bool output = false;
    /// Of what is fresh, or 0 within a fresh folder.
    std::uint64_t identity = 0;
  };

  struct Assessment {
    /// The first path that needs more than the consent that was given.
    std::string objection;
    /// These are for note().
    std::vector<std::pair<std::string, Touch>> touched;
    std::vector<std::string> locks;
    /// For save(): the steps that nobody has agreed to, but for those on fresh files, with what they find.
    std::vector<std::pair<Step, std::optional<Stamp>>> unasked;
  };

  /// A `temporary` entry is made as mkstemp makes one. It may stay until the command ends, since the change
  /// that a person can judge is the rename that follows.
  Assessment assess(const Steps& steps, Consent given, bool temporary);
  /// Just before the change. Gives a path that could not be put back after a no, and so needs consent.
  std::optional<std::string> save(const Assessment& assessment);
  /// Once the change has been made.
  void note(Assessment assessment);

  /// Whether the running command has made that file.
  bool is_fresh(const std::string& path);
  /// A temporary entry that is still there, or a lock that is no longer empty.
  std::optional<std::string> leftover();
  /// After a no to a question that was raised at `asked`. What has changed while it waited is the user's,
  /// unless it is as the command's other processes have `marked` it.
  void prepare_taking_back(std::int64_t asked, const Edits& marked = {});
  /// All that the running command has changed unasked.
  std::unique_ptr<Savepoint> take_savepoint();
  /// What is `marked` already, as by the session's keeper, needs no further look at the disk.
  void end_command(const Edits& marked = {});

 private:
  Touch touch_at(std::string_view path) const;
  Savepoint& savepoint();
  bool becomes_output(const std::string& folder);
  bool is_own(const std::string& path, const std::optional<Stamp>& stamp);

  const Layout& layout_;
  const bool remembers_;
  const std::string storage_;
  std::mutex mutex_;
  Sorter sorter_;
  ByPath<Touch> touched_;
  std::set<std::string> locks_;
  std::unique_ptr<Savepoint> savepoint_;
  std::set<std::string> spared_;
  Marks finished_;
  TrialOutput of_trials_;
  TrialOutput of_commands_;
};

}  // namespace tenon::workspace
