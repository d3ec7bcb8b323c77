// Questions about absolute paths.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::sandbox {

/// Whether `path` is `folder` or lies below it, by their text.
bool lies_in(std::string_view path, std::string_view folder);
bool lies_in_any(std::string_view path, const std::vector<std::string>& folders);

/// `path` from `folder`, without ".", ".." and a last slash.
std::string normal_path(std::string_view path, std::string_view folder = "/");
std::string parent_of(std::string_view path);
bool is_present(const std::string& path);

/// With links followed. Nothing if it is missing, or if any step of the way lies in one of `writable`,
/// since an agent could then make it lead anywhere.
std::optional<std::string> resolve_outside(std::string_view path, const std::vector<std::string>& writable);

}  // namespace tenon::sandbox
