// The pictures that models can look at.
#pragma once

#include <optional>
#include <string_view>

namespace tenon {

/// From the first bytes of a PNG, JPEG, GIF or WebP file.
inline std::optional<std::string_view> image_media_type(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1A\n")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  // These two start with letters, as a text may.
  if (bytes.size() < 12 || bytes.find('\0') == std::string_view::npos) return std::nullopt;
  if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a")) return "image/gif";
  if (bytes.starts_with("RIFF") && bytes.substr(8).starts_with("WEBP")) return "image/webp";
  return std::nullopt;
}

}  // namespace tenon
