// The `workspace` module: the path rules, the jail, virtual files, the gate and undo.
//
// A path is one in the agent's view: relative to the project root, or absolute. The view holds the project
// at its real path, a private /tmp, the virtual files and the folders that settings add. A path in a result
// is relative to the root where it lies in the project ("." for the root), and absolute elsewhere.
//
// A path outside the view, or a hidden one, is `forbidden`. A refused write is `read_only`, with its hint.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/call.hpp"

namespace tenon::workspace {

// Sessions. One has a private /tmp, virtual files and a tracker. A call belongs to the session whose handle
// is in its run context, and otherwise to a default one that lasts as long as the host.

inline constexpr std::string_view context_key = "workspace";

struct Opening {
  bool track = true;
  std::optional<std::string> keep;
  bool draft = false;
  bool trial = false;
  bool announce = false;
  static constexpr auto fields = tenon::fields(
      field("track", &Opening::track, "Whether workspace.changes is needed").defaulted(),
      field("keep", &Opening::keep, "Keeps what workspace.undo needs, under this id. An id may be resumed"),
      field("draft", &Opening::draft,
            "Changes stay in memory: see workspace.diff. It needs no `track` or `keep`"),
      field("trial", &Opening::trial,
            "All that it changes is put back when it ends or is killed, but for new build output. A project "
            "has one trial at a time, so this may wait"),
      field("announce", &Opening::announce, "The opener's `firstChange` is called: see first_change_kind"));
};

struct Opened {
  Handle handle = 0;
  std::string id;
  static constexpr auto fields = tenon::fields(field("handle", &Opened::handle), field("id", &Opened::id));

  /// For CallOptions::context.
  Json context() const { return Json::object({{context_key, handle}}); }
};

/// Materializers run now, with this call's run context. The session ends with the call that opened it.
inline constexpr Service<Opening, Opened> open{"workspace.open", "Starts a session"};

struct SessionId {
  std::string id;
  static constexpr auto fields = tenon::fields(field("id", &SessionId::id));
};

inline constexpr Service<Nothing, SessionId> session{"workspace.session", "The session of this call"};

/// A contribution of this kind, `Result<>(const SessionId&, Call&)`, is called when an opened session ends,
/// outside that session. Once it returns, the session's sandboxes count as gone and are settled. The default
/// session ends after the modules that require `workspace` have shut down, and calls nobody.
inline constexpr std::string_view session_end_kind = "sessionEnd";

/// A contribution of this kind, `Result<>(const SessionId&, Call&)`, has its module's name. If that module
/// opened a session with `announce`, it is called before the session first changes a file that is no build
/// output. The change waits for it, and is refused after an error.
inline constexpr std::string_view first_change_kind = "firstChange";

// Rules.

/// From loosest to strictest. Of the rules that cover a path, the strictest decides.
enum class Access : std::uint8_t { writable, memory, verb_only, read_only, hidden, outside };
constexpr auto names_of(Access /*any*/) {
  return std::array{"writable", "memory", "verb_only", "read_only", "hidden", "outside"};
}

/// A contribution of this kind is plain data: a PathRule.
inline constexpr std::string_view path_rule_kind = "pathRule";

struct PathRule {
  std::string path;
  Access access = Access::read_only;
  std::string hint;
  static constexpr auto fields = tenon::fields(
      field("path", &PathRule::path, "A pattern, as in the setting workspace.readOnly").not_empty(),
      field("access", &PathRule::access, "verb_only, read_only or hidden").defaulted(),
      field("hint", &PathRule::hint, "What to do instead").defaulted());
};

/// Verb-only paths belong to the module that declares them, and `.git` to this name. `unlock` lists owners.
inline constexpr std::string_view git_owner = "git";

struct Question {
  std::string path;
  bool write = false;
  static constexpr auto fields =
      tenon::fields(field("path", &Question::path), field("write", &Question::write));
};

struct Decision {
  std::string path;
  bool allowed = false;
  Access access = Access::outside;
  std::string rule;
  std::string origin;
  std::string reason;
  std::string hint;
  std::optional<std::string> real_path;
  static constexpr auto fields = tenon::fields(
      field("path", &Decision::path, "With links followed"), field("allowed", &Decision::allowed),
      field("access", &Decision::access), field("rule", &Decision::rule, "The pattern that decides"),
      field("origin", &Decision::origin, "FILE:LINE, default, or module NAME"),
      field("reason", &Decision::reason, "Why it is refused"), field("hint", &Decision::hint),
      field("realPath", &Decision::real_path, "Where it is on the host, if allowed. It need not exist"));

  /// The error for one that is not allowed.
  Error refusal() const {
    return {access >= Access::hidden ? Code::forbidden : Code::read_only, reason, hint};
  }
};

/// A refusal is a result here, not an error.
inline constexpr Service<Question, Decision> decide{"workspace.decide", "Which rule decides on a path"};

// Reading.

struct Reading {
  std::string path;
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> length;
  static constexpr auto fields = tenon::fields(
      field("path", &Reading::path), field("offset", &Reading::offset).defaulted(),
      field("length", &Reading::length, "Most bytes. Without it, more than 64 MiB is an error"));
};

struct FileFacts {
  std::string path;
  std::uint64_t size = 0;
  std::uint32_t mode = 0;
  std::optional<std::string> version;
  static constexpr auto fields = tenon::fields(
      field("path", &FileFacts::path, "With links followed"),
      field("size", &FileFacts::size, "Of the whole file"),
      field("mode", &FileFacts::mode, "Permission bits"),
      field("version", &FileFacts::version, "Stands for the content, where all of it was read"));
};

/// The content is the reply's bytes: see read_content(). Anything but a regular file is `validation`.
inline constexpr Service<Reading, FileFacts> read{"workspace.read", "Reads a file"};

struct Content {
  FileFacts facts;
  std::string bytes;
};

inline Result<Content> read_content(const Link& link, const Reading& reading, CallOptions options = {}) {
  TENON_TRY(reply, link.call<Reply>("service", read.name, reading, std::move(options)));
  TENON_TRY(facts, decode<FileFacts>(std::move(reply.json)));
  return Content{std::move(facts), std::move(reply.bytes)};
}

struct Location {
  std::string path = ".";
  static constexpr auto fields = tenon::fields(field("path", &Location::path).defaulted());
};

enum class FileType : std::uint8_t { file, folder, link, other };
constexpr auto names_of(FileType /*any*/) {
  return std::array{"file", "folder", "link", "other"};
}

struct Entry {
  std::string name;
  FileType type = FileType::file;
  std::uint64_t size = 0;
  std::optional<std::string> target;
  static constexpr auto fields =
      tenon::fields(field("name", &Entry::name), field("type", &Entry::type), field("size", &Entry::size),
                    field("target", &Entry::target, "Of a link"));
};

struct Inspected {
  std::string path;
  std::optional<FileType> type;
  std::optional<std::string> target;
  static constexpr auto fields =
      tenon::fields(field("path", &Inspected::path, "With the links before its last name followed"),
                    field("type", &Inspected::type, "Absent where nothing is"),
                    field("target", &Inspected::target, "Of a link"));
};

/// A link in the last place stands for itself. A refusal is an error.
inline constexpr Service<Question, Inspected> inspect{"workspace.inspect", "What is at a path"};

struct Listing {
  std::string path;
  std::vector<Entry> entries;
  static constexpr auto fields =
      tenon::fields(field("path", &Listing::path), field("entries", &Listing::entries, "By name"));
};

/// Hidden entries are left out. "/" and the other folders above the view show the ways into it.
inline constexpr Service<Location, Listing> list{"workspace.list", "Lists a folder"};

struct SearchArea {
  std::string path;
  std::string real_path;
  FileType type = FileType::folder;
  std::vector<std::string> hidden;
  std::vector<std::string> opened;
  static constexpr auto fields = tenon::fields(
      field("path", &SearchArea::path, "With links followed"), field("realPath", &SearchArea::real_path),
      field("type", &SearchArea::type),
      field("hidden", &SearchArea::hidden,
            "For tenon::Glob, over absolute real paths. Each ends in /**, so one match a file is enough"),
      field("opened", &SearchArea::opened, "The same for the setting workspace.allow").defaulted());
};

/// For a program that walks real folders, such as ripgrep. It must follow no link, and drop what is hidden.
/// Whether a file holds secrets depends on its content, so ask workspace.decide before showing any of that.
inline constexpr Service<Location, SearchArea> search_area{
    "workspace.searchArea", "Where a file or folder really is, and what it hides"};

// Changing.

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

// The sandbox. It calls `mounts` before each command and `settle` after it, and `settle` once more when it
// is gone.
//
// The project is mounted read-only. The sandbox loads the plan's seccomp filter and gives its listener to
// `attend`. The workspace then judges each call that would change a file, keeps what an undo needs, and makes
// the change for the caller. Where a rule hides something, it also opens the files that are read. This is
// called the gate. Without it, nothing in the project can be written, and nothing is hidden.

enum class MountKind : std::uint8_t {
  writable,       ///< Bind `source`.
  read_only,      ///< Bind `source`, read-only.
  hidden_file,    ///< Cover the file with one that gives nothing and cannot be written.
  hidden_folder,  ///< Cover the folder with an empty, read-only one.
  scratch,        ///< An empty tmpfs, to hold the mount points of later mounts.
  link,           ///< No mount: a link to `source`, as the host has there.
};
constexpr auto names_of(MountKind /*any*/) {
  return std::array{"writable", "read_only", "hidden_file", "hidden_folder", "scratch", "link"};
}

struct Mount {
  MountKind kind = MountKind::read_only;
  std::string path;
  std::string source;
  bool gated = false;
  static constexpr auto fields =
      tenon::fields(field("kind", &Mount::kind), field("path", &Mount::path, "Absolute, in the view"),
                    field("source", &Mount::source, "On the host").defaulted(),
                    field("gated", &Mount::gated, "It is read-only, but can be changed through the gate"));
};

struct MountQuery {
  std::string sandbox;
  std::string known;
  std::vector<std::string> unlock;
  bool gate = false;
  bool unconfined = false;
  bool asks = false;
  bool sees_secrets = false;
  static constexpr auto fields = tenon::fields(
      field("sandbox", &MountQuery::sandbox, "The caller's name for it. A session may have several at once"),
      field("known", &MountQuery::known, "The token of the plan that it runs with").defaulted(),
      field("unlock", &MountQuery::unlock, "Owners whose verb-only paths stay writable").defaulted(),
      field("gate", &MountQuery::gate,
            "The caller will load the filter. If not, it gets no plan where a rule hides something"),
      field("unconfined", &MountQuery::unconfined,
            "Nothing will be mounted, so the gate only serves an undo"),
      field("asks", &MountQuery::asks,
            "The next command's first change to the user's files waits: see workspace.consult"),
      field("seesSecrets", &MountQuery::sees_secrets, "Files that hold secrets are not masked"));
};

struct MountPlan {
  std::string session;
  std::string token;
  std::vector<Mount> mounts;
  std::string storage;
  std::vector<std::uint32_t> filter;
  static constexpr auto fields = tenon::fields(
      field("session", &MountPlan::session),
      field("token", &MountPlan::token, "If it is not `known`, start the sandbox anew before the command"),
      field("mounts", &MountPlan::mounts,
            "In order, after the system's folders. Empty if the token is `known`"),
      field("storage", &MountPlan::storage,
            "A folder on the host, outside the view, that is removed with the session"),
      field("filter", &MountPlan::filter,
            "A seccomp program, two words an instruction. Empty if the token is `known`, or none is needed")
          .defaulted());
};

/// It refuses a project root that is, or holds, the home folder.
inline constexpr Service<MountQuery, MountPlan> mounts{"workspace.mounts", "What a sandbox must mount"};

struct Attending {
  std::string sandbox;
  std::int32_t process = 0;
  std::int32_t listener = -1;
  std::int32_t alarm = -1;
  static constexpr auto fields = tenon::fields(
      field("sandbox", &Attending::sandbox),
      field("process", &Attending::process, "Whose descriptors these are. It must be the host"),
      field("listener", &Attending::listener, "Of the filter. It is copied"),
      field("alarm", &Attending::alarm, "An eventfd, which is raised when `consult` is due. It is copied"));
};

inline constexpr Service<Attending, void> attend{"workspace.attend", "Opens a sandbox's gate"};

/// A change that waits for the user's consent.
struct Held {
  std::optional<std::string> change;
  bool undoable = false;
  static constexpr auto fields = tenon::fields(
      field("change", &Held::change, "Its path. Absent if none waits"), field("undoable", &Held::undoable));
};

struct Consulting {
  std::string sandbox;
  bool ended = false;
  std::optional<Held> asked;
  bool approved = false;
  static constexpr auto fields = tenon::fields(
      field("sandbox", &Consulting::sandbox),
      field("ended", &Consulting::ended, "The command is over, and may have left a temporary file"),
      field("asked", &Consulting::asked, "What an earlier call gave, now that the caller has asked about it"),
      field("approved", &Consulting::approved, "If not, the caller must end the command"));
};

/// It may ask for an approval, or announce the first change, and so take long.
inline constexpr Service<Consulting, Held> consult{"workspace.consult",
                                                   "Decides on the changes that a gate holds back"};

struct Settling {
  std::string sandbox;
  bool idle = false;
  bool gone = false;
  std::optional<std::string> session;
  static constexpr auto fields =
      tenon::fields(field("sandbox", &Settling::sandbox),
                    field("idle", &Settling::idle, "Nothing runs in it but the waiting shell"),
                    field("gone", &Settling::gone, "All its processes have ended"),
                    field("session", &Settling::session, "The session's id, for a call that is outside it"));
};

/// What the gate refused.
struct Reversal {
  std::string path;
  std::string message;
  std::string hint;
  std::optional<std::string> quarantine;
  static constexpr auto fields = tenon::fields(
      field("path", &Reversal::path), field("message", &Reversal::message, "What was refused, in full"),
      field("hint", &Reversal::hint),
      field("quarantine", &Reversal::quarantine, "Always absent, since a refused write never lands"));
};

/// Gives what was refused since the last time, once for each rule. After an error, stop the sandbox.
inline constexpr Service<Settling, std::vector<Reversal>> settle{"workspace.settle", "Ends a command"};

// The tracker and undo.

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

// Virtual files.

struct VirtualFile {
  std::string path;
  std::optional<std::string> content;
  static constexpr auto fields = tenon::fields(
      field("path", &VirtualFile::path,
            "Absolute, in a top folder of its own, such as /contacts/7/profile.md"),
      field("content", &VirtualFile::content, "Text. It is absent for a file that was deleted"));
};

struct Materializing {
  std::vector<VirtualFile> save;
  static constexpr auto fields = tenon::fields(
      field("save", &Materializing::save, "Memory files that the agent changed, to store first").defaulted());
};

/// A contribution of this kind is `Result<std::vector<VirtualFile>>(const Materializing&, Call&)`, which
/// gives all its files and finds the run context in call.info(). Its descriptor may set:
///   "refreshed": true   it runs again at each workspace.refresh, instead of being frozen at the start
///   "memory": true      its files may be changed, and others added in their folders; they come back in
///   `save`
/// One that is plain data has "path" and "content" in its descriptor.
inline constexpr std::string_view materializer_kind = "materializer";

}  // namespace tenon::workspace
