// The two tables that stand in for a library, where a module's handlers are in other programs.
#pragma once

#include "tenon/abi.h"
#include "tenon/contracts/builds.hpp"

namespace tenon::runtime {

/// For a script, which `command` starts. A worker has one instance, and ends when its script does.
const tenon_module& script_table(std::vector<std::string> command);

/// For a manifest's "commands". `programs` has the path for the first word of each.
const tenon_module& commands_table(Json commands, std::map<std::string, std::string> programs);

}  // namespace tenon::runtime
