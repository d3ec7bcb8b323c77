// Questions about absolute paths.
#pragma once

#include <string>
#include <string_view>

#include "tenon/support/paths.hpp"

namespace tenon::sandbox {

/// `path` from `folder`, without ".", ".." and a last slash.
std::string normal_path(std::string_view path, std::string_view folder = "/");
std::string parent_of(std::string_view path);
bool is_present(const std::string& path);

}  // namespace tenon::sandbox
