#include "answer/mending.hpp"

#include <charconv>
#include <utility>

#include "tenon/support/encoding.hpp"

namespace tenon::providers {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";
constexpr std::size_t escape_size = 6;
constexpr unsigned high_half = 0xD800;
constexpr unsigned low_half = 0xDC00;

/// Whether `text` starts with the escape for that half of a surrogate pair.
bool starts_with_half(std::string_view text, unsigned half) {
  unsigned unit = 0;
  if (text.starts_with("\\u") && text.size() >= escape_size)
    std::from_chars(text.data() + 2, text.data() + escape_size, unit, 16);
  return (unit & 0xFC00U) == half;
}

}  // namespace

std::size_t CharacterMender::mend_escape(std::string_view rest, std::string& mended) {
  const bool high = starts_with_half(rest, high_half);
  if (!high && !starts_with_half(rest, low_half)) {
    mended += rest.substr(0, 2);
    return std::min<std::size_t>(rest.size(), 2);
  }
  const auto after = rest.substr(escape_size);
  if (high && starts_with_half(after, low_half)) {
    mended += rest.substr(0, 2 * escape_size);
    return 2 * escape_size;
  }
  if (high && after.starts_with('"')) {
    carried_ = rest.substr(0, escape_size);
  } else if (!high && starts_with_half(carried_, high_half)) {
    (mended += std::exchange(carried_, {})) += rest.substr(0, escape_size);
  } else {
    mended += replacement_character;
  }
  return escape_size;
}

std::size_t CharacterMender::mend_bytes(std::string_view rest, std::string& mended) {
  const auto continues = [&](std::size_t i) { return i < rest.size() && (rest[i] & 0xC0) == 0x80; };
  std::size_t size = 1;
  while (continues(size)) ++size;
  std::string character = continues(0) ? std::exchange(carried_, {}) : "";
  character += rest.substr(0, size);
  if (is_utf8(character)) {
    mended += character;
  } else if (rest.substr(size).starts_with('"') && character.size() < 4 && (character[0] & 0xC0) == 0xC0) {
    carried_ = character;
  } else {
    mended += replacement_character;
  }
  return size;
}

std::string CharacterMender::mend(std::string_view json) {
  std::string mended;
  while (!json.empty()) {
    std::size_t size = utf8_character_size(json);
    if (json.front() == '\\') {
      size = mend_escape(json, mended);
    } else if (size == 0) {
      size = mend_bytes(json, mended);
    } else {
      mended += json.substr(0, size);
    }
    json.remove_prefix(size);
  }
  return mended;
}

}  // namespace tenon::providers
