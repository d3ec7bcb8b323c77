// Where an absolute, normal path lies.
#pragma once

#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <optional>

#include "tenon/support/text.hpp"

namespace tenon {

/// Whether `path` is `folder` or lies below it, by their text.
inline bool lies_in(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (folder == "/" || path.size() == folder.size() || path[folder.size()] == '/');
}

inline bool lies_in_any(std::string_view path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) { return lies_in(path, folder); });
}

/// With links followed. Nothing if it is missing, or if any step of the way lies in one of `writable`,
/// since an agent could then make it lead anywhere.
inline std::optional<std::string> resolve_outside(std::string_view path,
                                                  const std::vector<std::string>& writable) {
  if (!path.starts_with('/')) return std::nullopt;
  std::string reached;
  std::string rest(path);
  std::array<char, PATH_MAX> target{};
  for (int links = 0; !rest.empty();) {
    const std::string name = rest.substr(0, rest.find('/'));
    rest.erase(0, name.size() + 1);
    if (name == ".." && !reached.empty()) reached.resize(reached.rfind('/'));
    if (name.empty() || name == "." || name == "..") continue;
    std::string next = concat(reached, '/', name);
    if (lies_in_any(next, writable)) return std::nullopt;
    const auto size = ::readlink(next.c_str(), target.data(), target.size());
    if (size > 0 ? ++links > 40 : errno != EINVAL) return std::nullopt;
    if (size > 0) {
      rest = concat(std::string_view(target.data(), static_cast<std::size_t>(size)), '/', rest);
      if (rest.starts_with('/')) reached.clear();
    } else {
      reached = std::move(next);
    }
  }
  return reached.empty() ? "/" : reached;
}

}  // namespace tenon
