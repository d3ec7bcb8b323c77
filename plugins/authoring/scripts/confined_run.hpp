// Runs a step of a script's build, confined. It sees the system's programs, its interpreter and the
// module's folder, and has no network.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/builds.hpp"
#include "tenon/support/process.hpp"

namespace tenon::scripts {

struct ConfinedRun {
  std::string folder;
  bool writes = false;
  /// Its descriptor 3, unless it is -1.
  int link = -1;
};

/// Its two streams are both in `err`.
Result<Finished> run_confined(const builds::Launch& launch, const ConfinedRun& run, Call& call);

}  // namespace tenon::scripts
