// The search for the project root, which is the area that an agent may write.
#pragma once

#include <filesystem>
#include <vector>

namespace tenon::runtime {

/// The nearest folder with a settings file or `.git`; else the outermost workspace root whose members
/// include `start`; else the nearest folder with a build manifest; else `start`, which is canonical.
///
/// The search never rises to one of `ceilings` (the home and temporary folders), to a folder above
/// one, or to `/`. A file that cannot be read or parsed declares no members.
std::filesystem::path find_project_root(const std::filesystem::path& start,
                                        const std::vector<std::filesystem::path>& ceilings);

}  // namespace tenon::runtime
