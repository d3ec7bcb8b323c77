// @FILE in a message, and what Tab makes of a word.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/model.hpp"

namespace tenon::runs {

/// A file or a folder, as the agent would get it from its own tools.
Result<model::Part> part_for(const Call& call, const std::filesystem::path& path);

/// The same for each that it names.
Result<std::vector<model::Part>> mentioned_in(const Call& call, std::string_view message);

/// The paths that start with `word`, less any @, as they would be typed.
std::vector<std::string> paths_starting(const Call& call, std::string_view word);

}  // namespace tenon::runs
