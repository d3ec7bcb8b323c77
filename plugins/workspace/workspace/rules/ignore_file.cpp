#include "rules/ignore_file.hpp"

#include <ranges>

namespace tenon::workspace {
namespace {

std::string_view without_trailing_spaces(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
  return line;
}

/// To git a brace is a letter, and a final `/**` leaves out the folder itself.
std::string as_glob(std::string_view pattern) {
  std::string glob;
  bool escaped = false;
  for (const char letter : pattern) {
    if (!escaped && (letter == '{' || letter == '}')) glob += '\\';
    glob += letter;
    escaped = !escaped && letter == '\\';
  }
  return glob.ends_with("/**") ? glob + "/*" : glob;
}

}  // namespace

IgnoreFile::IgnoreFile(std::string_view text) {
  for (const auto written : split(text, '\n')) {
    std::string_view line = without_trailing_spaces(written);
    Pattern pattern{.negated = line.starts_with('!'), .only_folders = line.ends_with('/')};
    if (line.starts_with('#')) continue;
    if (pattern.negated) line.remove_prefix(1);
    if (pattern.only_folders) line.remove_suffix(1);
    if (trim(line, "/").empty()) continue;
    if (contains(line, "/")) {
      pattern.path.emplace(as_glob(trim(line, "/")));
    } else {
      pattern.name = line;
    }
    patterns_.push_back(std::move(pattern));
  }
}

std::optional<bool> IgnoreFile::ignores(std::string_view path, bool is_folder) const {
  const auto name = path.substr(path.rfind('/') + 1);
  for (const Pattern& pattern : patterns_ | std::views::reverse) {
    if (pattern.only_folders && !is_folder) continue;
    if (pattern.path ? pattern.path->matches(path) : name_matches(pattern.name, name))
      return !pattern.negated;
  }
  return std::nullopt;
}

}  // namespace tenon::workspace
