// Bytes as hexadecimal text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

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

/// `mark` and two capital digits, as URLs and mail escape a byte: %2F.
inline std::string hex_escape(char mark, char byte) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  return {mark, digits[(byte >> 4) & 15], digits[byte & 15]};
}

}  // namespace tenon
