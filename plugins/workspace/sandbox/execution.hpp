// The steps around every command: the workspace's plan before it, and its refusals afterwards.
#pragma once

#include <string>
#include <vector>

#include "notes.hpp"
#include "sandbox.hpp"

namespace tenon::sandbox {

struct Exit {
  int status = 0;
  bool timed_out = false;
  /// Background processes are still running.
  bool busy = false;
  /// Where a lasting shell now is. Empty if that is not known.
  std::string folder;
};

/// How the workspace knows a sandbox.
struct Registration {
  std::string session;
  std::string name;
};

/// Makes nested calls those of an agent in a sandbox.
CallOptions as_agent();

/// What a sandbox of that name asks the workspace for.
workspace::MountQuery query_for(const Call& call, std::string name, const Job& job);

/// Refuses text that no program can be given.
Result<> check_text(std::string_view text, std::string_view what);

/// Runs a job, and notes what the workspace has refused it. After an error the sandbox is stopped,
/// unless the error is only that the call was cancelled.
Result<Exit> run_and_settle(Call& call, const Registration& known, Sandbox& sandbox, const Job& job,
                            Notes& notes);

/// Tells the workspace that a sandbox has no processes left.
Result<> settle_gone(const Call& call, const Registration& known, Notes& notes);

/// Runs a job in a sandbox of its own, whose mounts the workspace fills in.
Result<Exit> run_once(Call& call, Blueprint blueprint, const Job& job, Notes& notes);

}  // namespace tenon::sandbox
