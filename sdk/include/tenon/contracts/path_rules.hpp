// The kinds through which the host has an agent's path rules enforced. It takes them only from a module
// in its own process, a shipped one first. Without one, what needs it is refused.
#pragma once

#include <string>
#include <vector>

#include "tenon/codec.hpp"

namespace tenon::host {

/// `Result<std::vector<std::string>>(const PathArguments&, Call&)`. It runs beneath an agent's call to a tool
/// or verb, and gives for each path the absolute one that the handler gets. A failure refuses the call.
inline constexpr std::string_view path_judge_kind = "pathJudge";

struct PathArguments {
  std::vector<std::string> paths;
  bool write = false;
  static constexpr auto fields =
      tenon::fields(field("paths", &PathArguments::paths, "Absolute, or from the project root"),
                    field("write", &PathArguments::write, "The handler may change them"));
};

/// `Result<>(const GatedWorker&, Call&)`, for a worker that has just started, and waits on `channel` with no
/// library loaded. The handler sends it a seccomp filter as one message, and gets one back with the listener
/// attached. It serves that listener until the channel closes. A failure ends the worker.
inline constexpr std::string_view worker_gate_kind = "workerGate";

/// Its paths are absolute, and hold no link.
struct GatedWorker {
  std::string module;
  std::int64_t process = 0;
  int channel = -1;
  std::vector<std::string> writable;
  std::vector<std::string> other_mounts;
  std::vector<std::string> named_to_read;
  std::vector<std::string> named_to_write;
  std::vector<std::string> own;
  static constexpr auto fields = tenon::fields(
      field("module", &GatedWorker::module), field("process", &GatedWorker::process, "The host's own"),
      field("channel", &GatedWorker::channel, "A descriptor of that process, open until the handler returns"),
      field("writable", &GatedWorker::writable,
            "Mounted read-only, and to be changed on the worker's behalf"),
      field("otherMounts", &GatedWorker::other_mounts, "Not to be changed for it, even within `writable`"),
      field("namedToRead", &GatedWorker::named_to_read, "Its own folders, and what its manifest spells out"),
      field("namedToWrite", &GatedWorker::named_to_write),
      field("own", &GatedWorker::own, "Its own folders").defaulted());
};

/// `Result<>(const CalledWorker&, Call&)`, in the module that has the worker's gate. It runs beneath a call
/// to a tool, verb or service of a worker that may write in the project, before the worker gets that call.
/// What the worker changes until that call ends belongs to the call's session. A failure refuses the call.
inline constexpr std::string_view worker_call_kind = "workerCall";

struct CalledWorker {
  std::string module;
  static constexpr auto fields = tenon::fields(field("module", &CalledWorker::module));
};

/// An empty folder in a gated worker's view, to be opened in place of a hidden one.
inline constexpr std::string_view worker_empty_folder = "/run/tenon-hidden";

}  // namespace tenon::host
