// Changing files, and drafts of changes.
#pragma once

#include "tenon/contracts/workspace/reading.hpp"

namespace tenon::workspace {

struct Lock {
  Handle handle = 0;
  static constexpr auto fields = tenon::fields(field("handle", &Lock::handle));
};

/// Keeps all other changes to the project waiting, in any process, until the calling call ends or the lock
/// is given to workspace.change. For read-modify-write: lock, read, change. Ask for approvals first.
inline constexpr Service<Nothing, Lock> lock{"workspace.lock", "Locks the project against other changes"};

enum class Action : std::uint8_t {
  write,  ///< Creates or replaces a file, and creates its folders. It follows links and keeps mode and owner.
  remove,  ///< A file, a link itself, or a folder.
  move,    ///< A file, a link itself, or a folder. An existing `to` is a `conflict`, unless `overwrite`.
  mode,    ///< Sets `mode` or `executable`.
  link,    ///< Creates or replaces a link, whose target is `to`.
  prune,   ///< Removes a folder if it is empty and may be removed. Otherwise it does nothing, and has no
           ///< result.
};
constexpr auto names_of(Action /*any*/) {
  return std::array{"write", "remove", "move", "mode", "link", "prune"};
}

/// The version of a path at which nothing is.
inline constexpr std::string_view absent_version = "absent";

struct Operation {
  Action action = Action::write;
  std::string path;
  std::string to;
  std::uint64_t size = 0;
  std::optional<std::uint32_t> mode;
  std::optional<bool> executable;
  std::optional<std::string> expect;
  bool recursive = false;
  bool overwrite = false;
  static constexpr auto fields = tenon::fields(
      field("action", &Operation::action), field("path", &Operation::path),
      field("to", &Operation::to).defaulted(),
      field("size", &Operation::size, "A write takes the next so many of the payload's bytes").defaulted(),
      field("mode", &Operation::mode, "Permission bits").at_most(0777),
      field("executable", &Operation::executable, "Sets or clears the x bits, and keeps the others"),
      field("expect", &Operation::expect, "The version that `path` must have by then, or else `conflict`"),
      field("recursive", &Operation::recursive, "Removes a folder that is not empty"),
      field("overwrite", &Operation::overwrite, "A move may replace a file"));
};

struct Change {
  std::vector<Operation> operations;
  bool dry_run = false;
  std::optional<Handle> lock;
  std::vector<std::string> unlock;
  static constexpr auto fields = tenon::fields(
      field("operations", &Change::operations, "In order: each sees what the earlier ones did"),
      field("dryRun", &Change::dry_run, "Checks all, and changes nothing"),
      field("lock", &Change::lock, "From workspace.lock. This call ends it"),
      field("unlock", &Change::unlock, "Owners whose verb-only paths may be written").defaulted());
};

enum class Effect : std::uint8_t { added, changed, deleted };
constexpr auto names_of(Effect /*any*/) {
  return std::array{"added", "changed", "deleted"};
}

struct Changed {
  std::string path;
  Effect effect = Effect::changed;
  std::optional<bool> build_output;
  static constexpr auto fields = tenon::fields(
      field("path", &Changed::path), field("effect", &Changed::effect),
      field("buildOutput", &Changed::build_output, "True for what a build or an install makes"));
};

/// All or none, also if the process is killed. One result an operation; that of a move names where it went.
/// In a kept session it asks for an approval if an undo could not take it back.
inline constexpr Service<Change, std::vector<Changed>> change{"workspace.change",
                                                              "Changes files, all or none"};

/// `bytes` is the content of the writes, one after the other.
inline Result<std::vector<Changed>> apply(const Link& link, const Change& wanted, std::string_view bytes = {},
                                          CallOptions options = {}) {
  TENON_TRY(reply, link.call({.kind = "service",
                              .name = std::string(change.name),
                              .input = encode(wanted),
                              .bytes = bytes,
                              .options = std::move(options)}));
  return decode<std::vector<Changed>>(std::move(reply.json));
}

// Drafts. In a draft session a change to the project stays in memory, where reads, inspections and listings
// see it. Searches and sandboxes see the disk. Only /tmp can really be written.

/// A tool whose descriptor sets this to true changes nothing but through workspace.change, in its caller's
/// session. So it may run in a draft unasked, and run again to rebuild that draft.
inline constexpr const char* drafts_mark = "drafts";

struct Diff {
  std::string text;
  static constexpr auto fields =
      tenon::fields(field("text", &Diff::text, "As git writes it; empty for no change"));
};

inline constexpr Service<Nothing, Diff> diff{"workspace.diff", "A draft as a patch"};

/// It takes what workspace.change takes, and changes nothing. It is for people: long or binary parts are left
/// out.
inline constexpr Service<Change, Diff> preview{"workspace.preview", "What a change would do"};

}  // namespace tenon::workspace
