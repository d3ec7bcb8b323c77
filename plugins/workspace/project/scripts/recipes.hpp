// Scripts, and how Make and just write them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::project {

/// A package script, a task, a recipe or a Make target.
struct Script {
  std::string body;
  /// The scripts that run with it unasked: pre and post scripts, or prerequisites.
  std::vector<std::string> companions;
};
using Scripts = std::map<std::string, Script, std::less<>>;

/// The target that stands for a bare `make`. Its one companion is the default goal.
inline constexpr std::string_view default_goal = ".DEFAULT_GOAL";

/// The explicit rules. Conditionals are not evaluated, so a target gets the recipes of every branch.
Scripts parse_makefile(std::string_view text);
Scripts parse_justfile(std::string_view text);

}  // namespace tenon::project
