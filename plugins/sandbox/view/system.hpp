// The machine's own folders, which every sandbox may read.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/contracts/workspace.hpp"

namespace tenon::sandbox {

inline constexpr std::array<std::string_view, 11> system_folders{
    "/usr",   "/etc",   "/opt",    "/bin",       "/sbin",     "/lib",
    "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"};
inline constexpr std::string_view system_path = "/usr/local/bin:/usr/bin:/bin:/run/current-system/sw/bin";

bool is_system_path(std::string_view path);

/// Covers for what the system's settings keep from ordinary users. Root owns those files, so dropping its
/// capabilities does not keep it out. The search is kept in the file `memo`, for a minute at most and only
/// while no folder that it went through has changed.
std::vector<workspace::Mount> system_secrets(const std::filesystem::path& memo);

}  // namespace tenon::sandbox
