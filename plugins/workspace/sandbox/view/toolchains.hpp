// The user's toolchains: what a sandbox may read outside the system's folders.
#pragma once

#include <string>
#include <vector>

#include "tenon/contracts/workspace.hpp"

namespace tenon::sandbox {

struct Surroundings {
  std::string home;
  /// What the agent can write, on the host.
  std::vector<std::string> writable;
  /// Nothing that is or holds one of these is shown.
  std::vector<std::string> private_folders;
  bool network = false;
};

/// Read-only mounts, outermost first, and then covers for the credentials in them.
std::vector<workspace::Mount> toolchain_mounts(const Surroundings& surroundings);

}  // namespace tenon::sandbox
