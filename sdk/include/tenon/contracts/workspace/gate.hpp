// The sandbox. It calls `mounts` before each command and `settle` after it, and `settle` once more when it
// is gone.
//
// The project is mounted read-only. The sandbox loads the plan's seccomp filter and gives its listener to
// `attend`. The workspace then judges each call that would change a file, keeps what an undo needs, and makes
// the change for the caller. Where a rule hides something, it also opens the files that are read. This is
// called the gate. Without it, nothing in the project can be written, and nothing is hidden.
#pragma once

#include "tenon/contracts/workspace/changing.hpp"

namespace tenon::workspace {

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
  std::vector<std::string> shown{};
  static constexpr auto fields = tenon::fields(
      field("sandbox", &Attending::sandbox),
      field("process", &Attending::process, "Whose descriptors these are. It must be the host"),
      field("listener", &Attending::listener, "Of the filter. It is copied"),
      field("alarm", &Attending::alarm, "An eventfd, which is raised when `consult` is due. It is copied"),
      field("shown", &Attending::shown, "Read-only folders beyond the plan, whose secrets are masked too")
          .defaulted());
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

}  // namespace tenon::workspace
