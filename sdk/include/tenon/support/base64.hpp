// Base64 (RFC 4648): reading it, and its form for URLs. base64() itself is in image.hpp.
#pragma once

#include <algorithm>
#include <optional>

#include "tenon/support/image.hpp"

namespace tenon {

/// Nothing unless `text` is exactly what base64() gives for some bytes.
inline std::optional<std::string> from_base64(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0;
  int count = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    bits = bits << 6 | (static_cast<unsigned>(digits.find(digit)) & 63);
    count += 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  if (base64(bytes) != text) return std::nullopt;
  return bytes;
}

/// With - and _, and without padding.
inline std::string base64_for_urls(std::string_view bytes) {
  std::string text = base64(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

}  // namespace tenon
