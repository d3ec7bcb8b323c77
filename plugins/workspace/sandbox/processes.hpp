// The processes of a lasting sandbox, seen from the host.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <string>
#include <vector>

#include "tenon/fields.hpp"

namespace tenon::sandbox {

struct RunningProcess {
  std::int32_t id = 0;
  std::optional<std::int32_t> parent;
  std::string command;
  static constexpr auto fields =
      tenon::fields(field("id", &RunningProcess::id, "As the shell knows it"),
                    field("parent", &RunningProcess::parent, "Absent for one that the shell started"),
                    field("command", &RunningProcess::command));
};

/// Any thread may use it.
struct ProcessTree {
  /// The host's child, or 0 once that has ended.
  std::atomic<pid_t> root = 0;
  /// The lasting bash, as the sandbox counts.
  std::atomic<pid_t> shell = 0;

  /// Without the sandbox's own two.
  std::vector<RunningProcess> list() const;
  /// Ends that one and all that it has started, gently at first. False if there is none with that id.
  bool stop(pid_t id) const;
};

}  // namespace tenon::sandbox
