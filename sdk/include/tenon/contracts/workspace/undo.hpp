// The tracker and undo.
#pragma once

#include "tenon/contracts/workspace/changing.hpp"

namespace tenon::workspace {

/// The files and links that the session's tools and sandboxes changed, without git's own: by path, with build
/// output last. Those of earlier sessions with the same `keep` count too. What anyone else changed is left
/// out. The session must have been opened with `track` or `draft`.
inline constexpr Service<Nothing, std::vector<Changed>> changes{"workspace.changes",
                                                                "What the session has changed"};

struct Surveying {
  std::uint32_t most_ms = 0;
  std::uint32_t quiet_ms = 0;
  static constexpr auto fields = tenon::fields(
      field("mostMs", &Surveying::most_ms, "How long it may take to look at the files"),
      field("quietMs", &Surveying::quiet_ms, "No file may have changed for so long").defaulted());
};

struct Revision {
  std::string session;
  std::optional<std::uint64_t> changes;
  std::optional<std::string> files;
  static constexpr auto fields = tenon::fields(
      field("session", &Revision::session),
      field("changes", &Revision::changes,
            "It rises with each change that the session makes, if it tracks them"),
      field("files", &Revision::files,
            "Stands for all files but build output. Absent if the time ran out, or they were not quiet"));
};

inline constexpr Service<Surveying, Revision> revision{
    "workspace.revision", "Tells whether anything has changed between two calls"};

/// Call it between steps. Memory files are also saved when the session ends.
inline constexpr Service<Nothing, void> refresh{"workspace.refresh",
                                                "Saves changed memory files, and makes refreshed files anew"};

struct Undoing {
  std::string id;
  bool dry_run = false;
  bool partial = false;
  bool force = false;
  bool redo = false;
  static constexpr auto fields =
      tenon::fields(field("id", &Undoing::id, "The session's `keep`, or a trial's own id"),
                    field("dryRun", &Undoing::dry_run),
                    field("partial", &Undoing::partial,
                          "Leaves the files that someone else changed too, and undoes the rest"),
                    field("force", &Undoing::force, "Undoes those files too"),
                    field("redo", &Undoing::redo, "Takes back the undo instead"));
};

/// A file that someone else changed too.
struct Conflict {
  std::string path;
  std::optional<std::string> before;
  std::optional<std::string> theirs;
  static constexpr auto fields = tenon::fields(
      field("path", &Conflict::path), field("before", &Conflict::before, "Where its former content is kept"),
      field("theirs", &Conflict::theirs, "Where their version is kept, if the session replaced that"));
};

struct Undone {
  std::vector<Changed> restored;
  std::vector<std::string> skipped;
  std::vector<Conflict> conflicts;
  static constexpr auto fields =
      tenon::fields(field("restored", &Undone::restored, "With the effect that was undone"),
                    field("skipped", &Undone::skipped,
                          "No copy was kept. `.` stands for changes of which no record is left"),
                    field("conflicts", &Undone::conflicts, "They were left as they are").defaulted());
};

/// All or none. If someone else changed a file too, it is a `conflict` that names the file.
inline constexpr Service<Undoing, Undone> undo{"workspace.undo", "Restores what a kept session changed"};

struct KeptName {
  std::string id;
  static constexpr auto fields = tenon::fields(field("id", &KeptName::id, "The session's `keep`"));
};

struct Patch {
  std::string text;
  std::vector<Changed> changed;
  static constexpr auto fields = tenon::fields(
      field("text", &Patch::text,
            "As git writes it, without build output. A binary or very large file comes by its name. It "
            "outlasts an undo"),
      field("changed", &Patch::changed, "As workspace.changes gives them, less what was undone"));
};

inline constexpr Service<KeptName, Patch> patch{"workspace.patch", "What a kept session changed, as a diff"};

struct Pruning {
  double days = 0;
  bool everywhere = false;
  bool dry_run = false;
  std::vector<std::string> spare;
  static constexpr auto fields = tenon::fields(
      field("days", &Pruning::days, "Only what is older").range(0, 36500).defaulted(),
      field("everywhere", &Pruning::everywhere, "In other projects too"), field("dryRun", &Pruning::dry_run),
      field("spare", &Pruning::spare, "The `keep` of sessions that will go on").defaulted());
};

struct Pruned {
  std::uint64_t sessions = 0;
  std::uint64_t bytes = 0;
  static constexpr auto fields =
      tenon::fields(field("sessions", &Pruned::sessions), field("bytes", &Pruned::bytes));
};

/// It passes over the sessions that are open.
inline constexpr Service<Pruning, Pruned> prune{"workspace.prune", "Frees what was kept for undoing"};

}  // namespace tenon::workspace
