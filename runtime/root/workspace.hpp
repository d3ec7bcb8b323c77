// Whether a folder's build files claim another folder as a member.
#pragma once

#include <filesystem>

namespace tenon::runtime {

/// Whether `root` declares a workspace that includes `package`, which is relative to it, or a folder
/// between the two.
bool workspace_includes(const std::filesystem::path& root, const std::filesystem::path& package);

}  // namespace tenon::runtime
