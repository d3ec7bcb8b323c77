// The pictures that models can look at.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon::files {

/// From the first bytes of a PNG, JPEG, GIF or WebP file.
std::optional<std::string_view> image_media_type(std::string_view bytes);

std::string base64(std::string_view bytes);

}  // namespace tenon::files
