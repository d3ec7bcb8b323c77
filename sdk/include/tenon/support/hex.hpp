// Bytes as hexadecimal text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

/// The last `count` digits of `number`, in lower case.
inline std::string hex_digits_of(std::uint64_t number, std::size_t count) {
  std::string text(count, '0');
  for (; count > 0; number >>= 4) text[--count] = "0123456789abcdef"[number & 15];
  return text;
}

/// Two small digits a byte.
template <class Bytes>
std::string hex_of(const Bytes& bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += hex_digits_of(byte, 2);
  return text;
}

/// The reverse of hex_of(). Nothing for any other text.
inline std::optional<std::vector<std::uint8_t>> bytes_of_hex(std::string_view text) {
  if (text.size() % 2 != 0) return std::nullopt;
  std::vector<std::uint8_t> bytes(text.size() / 2);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char digit = text[i];
    if ((digit < '0' || digit > '9') && (digit < 'a' || digit > 'f')) return std::nullopt;
    bytes[i / 2] =
        static_cast<std::uint8_t>(bytes[i / 2] << 4 | (digit <= '9' ? digit - '0' : digit - 'a' + 10));
  }
  return bytes;
}

/// `mark` and two capital digits, as URLs and mail escape a byte: %2F.
inline std::string hex_escape(char mark, char byte) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  return {mark, digits[(byte >> 4) & 15], digits[byte & 15]};
}

}  // namespace tenon
