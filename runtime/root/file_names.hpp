// Which files of a folder are settings, and which were only meant to be.
#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <vector>

#include "tenon/error.hpp"

namespace tenon::runtime {

inline constexpr std::string_view settings_file_name = "tenon.json";
/// Weakest first.
inline constexpr std::array<std::string_view, 2> project_file_names{".brass-agent.json", settings_file_name};

/// A link that leads nowhere counts, so that it is reported.
bool is_present(const std::filesystem::path& file);

/// Fails for a file such as Tenon.json or tenon.jsonc in `folder`, whose rules would otherwise hold nothing
/// back. One that is the same file as any of `read` is no such file.
Result<> check_no_near_miss(const std::filesystem::path& folder,
                            const std::vector<std::filesystem::path>& read);

}  // namespace tenon::runtime
