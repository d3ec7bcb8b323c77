// Bytes as hexadecimal text.
#pragma once

#include <string>
#include <string_view>

namespace tenon {

/// Two small digits a byte.
template <class Bytes>
std::string hex_of(const Bytes& bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {digits[byte >> 4], digits[byte & 15]};
  return text;
}

}  // namespace tenon
