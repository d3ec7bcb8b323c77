// What keeps a script from being a validation command: it fixes, watches, deploys or publishes.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scripts/shell_commands.hpp"

namespace tenon::project {

/// A package script or a Make target.
struct Script {
  std::string body;
  /// The scripts that run with it unasked: pre and post scripts, or prerequisites.
  std::vector<std::string> companions;
};
using Scripts = std::map<std::string, Script, std::less<>>;

/// Why `name` must not run as validation, such as "it fixes files (--fix in lint)". The script is
/// judged by its name and body, and by those of every script that it leads to.
std::optional<std::string> hazard_of(const Scripts& scripts, std::string_view name);

/// Whether a body is empty, does nothing, or only says that there is nothing to run.
bool is_placeholder(std::string_view body);

/// The parts of a script's name between punctuation, in lower case.
Words name_segments(std::string_view name);

/// Whether `word` is in `list`, whose words are separated by spaces.
bool is_among(std::string_view word, std::string_view list);
bool any_among(const Words& words, std::string_view list);

}  // namespace tenon::project
