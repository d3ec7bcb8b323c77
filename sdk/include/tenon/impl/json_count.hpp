// Counts a JSON text's values without building them. An empty object is 2 bytes of text and 80 of memory, so
// the size of a text alone does not bound what reading it takes.
#pragma once

#include <algorithm>
#include <string_view>

namespace tenon::detail {

inline constexpr std::size_t most_json_values = 5'000'000;

/// The place after the string or comment that starts at `at`, or else after that byte.
inline std::size_t after_json_token(std::string_view text, std::size_t at) {
  const auto after = [&](std::string_view end) {
    return std::min(text.find(end, at + 2), text.size()) + end.size();
  };
  if (text.substr(at, 2) == "/*") return after("*/");
  if (text.substr(at, 2) == "//") return std::min(text.find_first_of("\r\n", at), text.size());
  if (text[at] != '"') return at + 1;
  while ((at = text.find('"', at + 1)) != std::string_view::npos) {
    const auto backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return at + 1;
  }
  return text.size();
}

/// Only for valid JSON is the count exact. Up to a text's first fault it is never too low.
inline bool has_too_many_values(std::string_view text) {
  if (text.size() <= 2 * most_json_values) return false;
  std::size_t values = 1;
  bool opened = false;
  for (std::size_t at = 0; at < text.size() && values <= most_json_values; at = after_json_token(text, at)) {
    const char mark = text[at];
    if (mark == ' ' || mark == '\n' || mark == '\t' || mark == '\r' || mark == '/') continue;
    if (mark == ',' || (opened && mark != ']' && mark != '}')) ++values;
    opened = mark == '[' || mark == '{';
  }
  return values > most_json_values;
}

}  // namespace tenon::detail
