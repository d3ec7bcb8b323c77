// What differs between the languages that Tenon ships an SDK for.
#pragma once

#include "interpreters.hpp"
#include "tenon/call.hpp"
#include "tenon/contracts/builds.hpp"

namespace tenon::scripts {

namespace fs = std::filesystem;

struct Script {
  fs::path folder;
  /// Absolute.
  fs::path entry;
  /// Its language's folder in Tenon's installation.
  fs::path sdk;
};

/// How it starts, with its locked dependencies installed.
Result<builds::Launch> launch_python(const Script& script, Call& call);
Result<builds::Launch> launch_node(const Script& script, Call& call);

/// Adds the lock, and whatever else the script needs before it can start. `earlier` is its last build.
Result<> complete_python(const Script& script, const fs::path& earlier, Call& call);
Result<> complete_node(const Script& script, const fs::path& earlier, Call& call);

}  // namespace tenon::scripts
