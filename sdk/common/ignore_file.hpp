// The patterns of a .gitignore. Each change needs them, and starting git takes a hundred times as long.
#pragma once

#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/support/glob.hpp"

namespace tenon {

class IgnoreFile {
 public:
  explicit IgnoreFile(std::string_view text);

  /// Whether the last pattern that matches ignores `path`, which is from the file's folder. Nothing where
  /// none matches. The folders above `path` are the caller's to ask about.
  std::optional<bool> ignores(std::string_view path, bool is_folder) const;

 private:
  struct Pattern {
    bool negated = false;
    bool only_folders = false;
    std::string name;
    /// In place of `name`, for one with a slash.
    std::optional<Glob> path;
  };

  std::vector<Pattern> patterns_;
};

namespace detail {

inline std::string_view without_trailing_spaces(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
  return line;
}

/// To git a brace is a letter, and a final `/**` leaves out the folder itself.
inline std::string as_glob(std::string_view pattern) {
  std::string glob;
  bool escaped = false;
  for (const char letter : pattern) {
    if (!escaped && (letter == '{' || letter == '}')) glob += '\\';
    glob += letter;
    escaped = !escaped && letter == '\\';
  }
  return glob.ends_with("/**") ? glob + "/*" : glob;
}

}  // namespace detail

inline IgnoreFile::IgnoreFile(std::string_view text) {
  for (const auto written : split(text, '\n')) {
    std::string_view line = detail::without_trailing_spaces(written);
    Pattern pattern{.negated = line.starts_with('!'), .only_folders = line.ends_with('/')};
    if (line.starts_with('#')) continue;
    if (pattern.negated) line.remove_prefix(1);
    if (pattern.only_folders) line.remove_suffix(1);
    if (trim(line, "/").empty()) continue;
    if (contains(line, "/")) {
      pattern.path.emplace(detail::as_glob(trim(line, "/")));
    } else {
      pattern.name = line;
    }
    patterns_.push_back(std::move(pattern));
  }
}

inline std::optional<bool> IgnoreFile::ignores(std::string_view path, bool is_folder) const {
  const auto name = path.substr(path.rfind('/') + 1);
  for (const Pattern& pattern : patterns_ | std::views::reverse) {
    if (pattern.only_folders && !is_folder) continue;
    if (pattern.path ? pattern.path->matches(path) : name_matches(pattern.name, name))
      return !pattern.negated;
  }
  return std::nullopt;
}

}  // namespace tenon
