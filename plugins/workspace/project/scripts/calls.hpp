// The scripts that one command calls, in its own package and in others.
#pragma once

#include <vector>

#include "scripts/catalog.hpp"
#include "scripts/invocation.hpp"

namespace tenon::project {

struct Calls {
  std::vector<ScriptId> scripts;
  /// It runs them in every package that it finds, so also in any that discovery has not read.
  bool spreads = false;
};

/// Where the command does not show which packages it means, it is taken to mean them all.
Calls scripts_called_by(const Invocation& command, const std::string& folder, Catalog& catalog);

/// The folders that `cd PATH` or `-C PATH` may lead to: one, unless the path has a variable in it.
Words folders_meant_by(std::string_view path, const std::string& from, Catalog& catalog);

}  // namespace tenon::project
