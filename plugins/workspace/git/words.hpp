// The lists that git takes and gives.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/support/text.hpp"

namespace tenon::git {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

/// The items of `-z` output, each of which ends in a NUL.
inline Words nul_items(std::string_view text) {
  const auto items = split(text, '\0');
  return {items.begin(), items.end() - 1};
}

inline std::string nul_list(const Words& items) {
  std::string text;
  for (const auto& item : items) text.append(item).push_back('\0');
  return text;
}

/// Removes the text up to `separator`, and that too.
inline std::string_view take_until(std::string_view& text, char separator) {
  const auto taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

inline bool is_at_or_below(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace tenon::git
