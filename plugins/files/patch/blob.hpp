// The ids that git gives to contents.
#pragma once

#include <string>
#include <string_view>

namespace tenon::files {

std::string blob_id(std::string_view content);
/// In a repository that uses SHA-256.
std::string long_blob_id(std::string_view content);

}  // namespace tenon::files
