#include "text/document.hpp"

#include <cstdint>
#include <cstring>

#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"

namespace tenon::files {
namespace {

constexpr std::string_view little_endian_mark = "\xFF\xFE";
constexpr std::string_view big_endian_mark = "\xFE\xFF";

std::string as_utf16(std::string_view text, bool little) {
  std::string units;
  const auto put = [&](char32_t unit) {
    units += {static_cast<char>(little ? unit : unit >> 8), static_cast<char>(little ? unit >> 8 : unit)};
  };
  while (!text.empty()) {
    const auto size = std::max<std::size_t>(1, utf8_character_size(text));
    char32_t point = static_cast<unsigned char>(text[0]) & (size == 1 ? 0xFFU : 0x7FU >> size);
    for (const char byte : text.substr(1, size - 1)) point = point << 6 | (byte & 0x3F);
    text.remove_prefix(size);
    if (point >= 0x10000) put(0xD800 + ((point - 0x10000) >> 10));
    put(point >= 0x10000 ? 0xDC00 + (point & 0x3FF) : point);
  }
  return units;
}

}  // namespace

Document Document::parse(std::string_view bytes) {
  if (bytes.starts_with(little_endian_mark) || bytes.starts_with(big_endian_mark)) {
    Document decoded{std::string(bytes.substr(0, 2)), decode_text(std::string(bytes))};
    if (decoded.bytes() == bytes) return decoded;
  }
  const auto rest = without_mark(bytes);
  return {std::string(bytes.substr(0, bytes.size() - rest.size())), std::string(rest)};
}

std::string Document::bytes() const {
  return mark + (mark.size() == 2 ? as_utf16(body, mark == little_endian_mark) : body);
}

bool Document::is_binary() const {
  constexpr std::size_t as_far_as_git_looks = 8000;
  return std::string_view(body).substr(0, as_far_as_git_looks).find('\0') != std::string_view::npos;
}

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string_view ending_of(std::string_view line) {
  if (line.ends_with("\r\n")) return "\r\n";
  return line.ends_with('\n') ? "\n" : "";
}

std::string_view without_ending(std::string_view line) {
  return line.substr(0, line.size() - ending_of(line).size());
}

std::string_view without_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

std::string_view ending_near(std::string_view text, std::size_t offset) {
  auto end = text.find('\n', offset);
  if (end == std::string_view::npos) end = text.rfind('\n');
  return end == std::string_view::npos ? "\n" : ending_of(text.substr(0, end + 1));
}

std::string legible(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string shown;
  while (!text.empty()) {
    const auto size = utf8_character_size(text);
    shown += size == 0 ? replacement_character : text.substr(0, size);
    text.remove_prefix(std::max<std::size_t>(1, size));
  }
  return shown;
}

PlainText::PlainText(std::string_view raw) : raw_(raw) {
  std::size_t copied = 0;
  // Most text is ASCII without a carriage return.
  for (std::size_t offset = is_ascii(raw) ? raw.find('\r') : 0; offset < raw.size();) {
    const auto size = utf8_character_size(raw.substr(offset));
    if (size != 0 && (raw[offset] != '\r' || !raw.substr(offset).starts_with("\r\n"))) {
      offset += size;
      continue;
    }
    if (copied == 0) text_.reserve(raw.size());
    text_ += raw.substr(copied, offset - copied);
    text_ += size == 0 ? replacement_character : "\n";
    copied = offset += size + 1;
    shifts_.emplace_back(text_.size(), offset);
  }
  if (copied > 0) text_ += raw.substr(copied);
}

std::size_t PlainText::raw_offset(std::size_t offset) const {
  const auto [plain, raw] =
      *std::prev(std::ranges::upper_bound(shifts_, std::pair(offset, std::string::npos)));
  return raw + (offset - plain);
}

}  // namespace tenon::files
