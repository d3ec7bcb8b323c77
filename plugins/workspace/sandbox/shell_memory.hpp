// What a run's shell leaves for the process that resumes the run.
#pragma once

#include <optional>
#include <string>

#include "tenon/tenon.hpp"

namespace tenon::sandbox {

/// The id of the run that this call is for, or nothing.
std::string run_of(const Call& call);

bool is_a_subagent(const Call& call);

struct ShellMemory {
  std::string folder;
  /// See Sandbox::saved_state().
  std::string state;
};

std::optional<ShellMemory> recall_shell(const Call& call);
Result<> remember_shell(const Call& call, const ShellMemory& memory);

}  // namespace tenon::sandbox
