// npx and uvx fetch whatever is newest at each start. So their packages are installed once, and then run
// directly.
#pragma once

#include <filesystem>

#include "tenon/contracts/apart.hpp"

namespace tenon::mcp {

/// Where `program` starts with one of those two, it becomes the installed one. The installer reaches the
/// registries, and has no secret, no variable of the server's and none of the user's files. With a `trial`
/// folder, new packages go there, and their install runs none of their code.
Result<> use_pinned_packages(sandbox::Apart& program, const std::filesystem::path& own_folder,
                             const std::filesystem::path& trial, const Link& link);

/// As NAME@VERSION. None, unless those words start such packages and they are installed.
std::vector<std::string> pinned_versions(const std::vector<std::string>& words,
                                         const std::filesystem::path& own_folder);

inline constexpr const char* pins_folder = "packages";

}  // namespace tenon::mcp
