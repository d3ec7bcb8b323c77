// Absolute, normal paths as strings. std::filesystem::path allocates for each name, which a walk cannot
// afford.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <filesystem>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/support/open_exact.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::workspace {

struct PathHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
};

/// A part of a path can be looked up in it without a copy.
template <class Value>
using ByPath = boost::unordered_flat_map<std::string, Value, PathHash, std::equal_to<>>;

/// The rest of a path that is within `folder`; empty for the folder itself.
inline std::string_view below(std::string_view path, std::string_view folder) {
  return path.substr(std::min(path.size(), folder.size() == 1 ? 1 : folder.size() + 1));
}

inline std::string child_of(std::string_view folder, std::string_view rest) {
  return concat(folder, rest.empty() || folder.size() == 1 ? "" : "/", rest);
}

inline std::string_view parent_of(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(1, path.rfind('/')));
}

inline std::string leaf_of(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

/// `path`, which is within `from`, once that has moved to `to`.
inline std::string rebased(std::string_view path, std::string_view from, std::string_view to) {
  return child_of(to, below(path, from));
}

/// The paths that lead from `folder`, which is left out, down to `path`.
inline std::vector<std::string> steps_to(std::string_view path, std::string_view folder) {
  std::vector<std::string> steps;
  for (; path.size() > folder.size(); path = parent_of(path)) steps.emplace(steps.begin(), path);
  return steps;
}

/// The items of an ordered map or set of paths that lie below `folder`.
template <class Paths>
auto all_below(Paths& paths, std::string_view folder) {
  return std::ranges::subrange(paths.lower_bound(concat(folder, '/')),
                               paths.lower_bound(concat(folder, char{'/' + 1})));
}

/// Whether a `.git` is among the names that lead from `root` to `path`.
inline bool in_git_folder(std::string_view path, std::string_view root) {
  const auto rest = path.substr(root.size() == 1 ? 0 : root.size());
  return rest.ends_with("/.git") || contains(rest, "/.git/");
}

/// `path` from `folder`, without looking at the disk.
inline std::string normal_path(std::string_view folder, std::string_view path) {
  return (std::filesystem::path(folder) / path / "").lexically_normal().parent_path();
}

/// `path` from `folder`, with the links in its existing part followed.
inline std::string real_path(std::string_view folder, std::string_view path = ".") {
  const auto whole = std::filesystem::path(folder) / path;
  // Most paths hold no link, which one call tells.
  if (whole.is_absolute() && (open_exact(whole.native(), O_PATH) || errno == ENOENT))
    return normal_path(folder, path);
  std::error_code fault;
  const auto real = std::filesystem::weakly_canonical(whole, fault);
  return fault ? normal_path(folder, path) : normal_path("/", real.native());
}

}  // namespace tenon::workspace
