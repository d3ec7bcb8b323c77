// Sessions. One has a private /tmp, virtual files and a tracker. A call belongs to the session whose handle
// is in its run context, and otherwise to a default one that lasts as long as the host.
#pragma once

#include "tenon/call.hpp"

namespace tenon::workspace {

inline constexpr std::string_view context_key = "workspace";

/// Absolute paths. The project's root may be one.
struct Places {
  std::vector<std::string> readable;
  std::vector<std::string> writable;
  static constexpr auto fields =
      tenon::fields(field("readable", &Places::readable), field("writable", &Places::writable));
};

struct Opening {
  bool track = true;
  std::optional<std::string> keep;
  bool draft = false;
  bool trial = false;
  bool announce = false;
  std::optional<Places> only{};
  std::optional<std::string> thread{};
  static constexpr auto fields = tenon::fields(
      field("track", &Opening::track, "Whether workspace.changes is needed").defaulted(),
      field("keep", &Opening::keep, "Keeps what workspace.undo needs, under this id. An id may be resumed"),
      field("draft", &Opening::draft,
            "Changes stay in memory: see workspace.diff. It needs no `track` or `keep`"),
      field("trial", &Opening::trial,
            "All that it changes is put back when it ends or is killed, but for new build output. A project "
            "has one trial at a time, so this may wait"),
      field("announce", &Opening::announce, "The opener's `firstChange` is called: see first_change_kind"),
      field("only", &Opening::only,
            "For a program that is not the agent: it has these under the path rules, in place of the "
            "project, the user's further folders and the virtual files"),
      field(
          "thread", &Opening::thread,
          "With `keep`: the session then pauses, with its /tmp and its sandboxes, for the next opening that "
          "names this thread. One that names another ends it"));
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

/// A contribution of this kind is called in the same way when a session pauses: see Opening::thread. Until it
/// goes on, a change to the user's files waits.
inline constexpr std::string_view session_pause_kind = "sessionPause";

/// A contribution of this kind, `Result<>(const SessionId&, Call&)`, has its module's name. If that module
/// opened a session with `announce`, it is called before the session first changes a file that is no build
/// output. The change waits for it, and is refused after an error.
inline constexpr std::string_view first_change_kind = "firstChange";

}  // namespace tenon::workspace
