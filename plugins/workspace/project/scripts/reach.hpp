// All that a script or a command leads to, through the scripts that it calls.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scripts/catalog.hpp"
#include "scripts/invocation.hpp"

namespace tenon::project {

struct Step {
  std::string folder;
  Invocation command;
  /// The scripts that it calls.
  std::vector<ScriptId> calls;
};

struct Reach {
  /// Why it must not run as validation, such as "it fixes files (--fix in lint)".
  std::optional<std::string> hazard;
  /// It also runs scripts of packages that discovery has not read.
  bool passes_limit = false;
  std::set<ScriptId> scripts;
  std::vector<Step> steps;
};

Reach reach_of(const ScriptId& script, Catalog& catalog);
Reach reach_of(std::string_view command_line, const std::string& folder, Catalog& catalog);

}  // namespace tenon::project
