// UTF-8, and text as editors save it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "tenon/support/hex.hpp"

namespace tenon {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The length of the well-formed UTF-8 character that starts `text`, or 0.
inline std::size_t utf8_character_size(std::string_view text) {
  if (text.empty()) return 0;
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  const std::size_t size = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
  if (size == 0 || size > text.size()) return 0;
  // The second byte's range excludes overlong forms, surrogates and values past U+10FFFF.
  const unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < low || byte(1) > high) return 0;
  for (std::size_t i = 2; i < size; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  return size;
}

inline bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const unsigned char byte : text) bits |= byte;
  return (bits & 0x8080808080808080) == 0;
}

inline bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty()) {
    const auto size = utf8_character_size(text);
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

/// At most `size` bytes from the start of `text`, never ending inside a character.
inline std::string_view utf8_prefix(std::string_view text, std::size_t size) {
  if (size >= text.size()) return text;
  for (int back = 0; back < 3 && size > 0 && (text[size] & 0xC0) == 0x80; ++back) --size;
  return text.substr(0, size);
}

inline void append_utf8(std::string& text, char32_t point) {
  const int trailing = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  const unsigned lead = trailing == 0 ? 0 : (0xFF80U >> trailing) & 0xFFU;
  text += static_cast<char>(lead | (point >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80U | ((point >> (6 * i)) & 0x3FU));
}

/// Spells out what could steer a terminal: control characters other than tab and newline, marks that
/// reorder text, and bytes that are not UTF-8.
inline std::string printable(std::string_view text) {
  const auto plain = std::ranges::find_if(text, [](unsigned char it) { return it < ' ' || it > '~'; });
  std::string shown(text.begin(), plain);
  text.remove_prefix(shown.size());
  while (!text.empty()) {
    const auto size = utf8_character_size(text);
    const auto character = text.substr(0, size == 0 ? 1 : size);
    text.remove_prefix(character.size());
    const auto between = [&](std::string_view low, std::string_view high) {
      return low <= character && character <= high;
    };
    const bool steers = (character < " " && character != "\t" && character != "\n") ||
                        between("\x7F", "\xC2\x9F") || between("\xE2\x80\xAA", "\xE2\x80\xAE") ||
                        between("\xE2\x81\xA6", "\xE2\x81\xA9");
    if (size != 0 && !steers) {
      shown += character;
      continue;
    }
    for (const char byte : character) shown += "\\x" + hex_digits_of(byte, 2);
  }
  return shown;
}

/// Drops a byte order mark, and turns UTF-16 that starts with one into UTF-8. Other bytes stay.
inline std::string decode_text(std::string bytes) {
  if (bytes.starts_with(byte_order_mark)) return bytes.substr(byte_order_mark.size());
  const bool little = bytes.starts_with("\xFF\xFE");
  if (!little && !bytes.starts_with("\xFE\xFF")) return bytes;
  const auto unit = [&](std::size_t i) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[i]);
    const auto second = static_cast<unsigned char>(bytes[i + 1]);
    return static_cast<char32_t>(little ? second << 8 | first : first << 8 | second);
  };
  std::string text;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    char32_t point = unit(i);
    if ((point & 0xFC00) == 0xD800 && i + 3 < bytes.size() && (unit(i + 2) & 0xFC00) == 0xDC00) {
      i += 2;
      point = 0x10000 + ((point & 0x3FF) << 10) + (unit(i) & 0x3FF);
    }
    append_utf8(text, (point & 0xFFFFF800) == 0xD800 ? char32_t{0xFFFD} : point);
  }
  return text;
}

/// Takes each byte that is not UTF-8 for Latin-1.
inline std::string as_utf8(std::string text) {
  if (is_utf8(text)) return text;
  std::string valid;
  for (std::string_view rest = text; !rest.empty();) {
    const auto size = utf8_character_size(rest);
    if (size == 0) append_utf8(valid, static_cast<unsigned char>(rest.front()));
    valid += rest.substr(0, size);
    rest.remove_prefix(std::max<std::size_t>(1, size));
  }
  return valid;
}

}  // namespace tenon
