// Globs over '/'-separated paths.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"

namespace tenon {

namespace detail {

inline std::string_view take_character(std::string_view& text) {
  const auto character = text.substr(0, std::max<std::size_t>(1, utf8_character_size(text)));
  text.remove_prefix(character.size());
  return character;
}

/// Matches one character against the `?`, class, escape or literal that starts `pattern`, and drops that.
inline bool take_glob_atom(std::string_view& pattern, std::string_view character) {
  const bool negated = pattern.starts_with("[!") || pattern.starts_with("[^");
  const auto end = pattern.starts_with('[') ? pattern.find(']', negated ? 3 : 2) : std::string_view::npos;
  if (end == std::string_view::npos) {
    const bool escaped = pattern.size() > 1 && pattern.front() == '\\';
    if (escaped) pattern.remove_prefix(1);
    const auto wanted = take_character(pattern);
    return wanted == character || (wanted == "?" && !escaped);
  }
  auto members = pattern.substr(0, end).substr(negated ? 2 : 1);
  pattern.remove_prefix(end + 1);
  while (!members.empty()) {
    const auto low = take_character(members);
    auto high = low;
    if (members.size() > 1 && members.front() == '-') {
      members.remove_prefix(1);
      high = take_character(members);
    }
    if (low <= character && character <= high) return !negated;
  }
  return negated;
}

}  // namespace detail

/// Matches one name. `*` is any text, `?` one character, `[a-z]` and `[!a-z]` a class, and `\` escapes.
/// A leading dot is not special. The time is at most the product of the two lengths.
inline bool name_matches(std::string_view pattern, std::string_view name) {
  bool starred = false;
  std::string_view after_star;
  std::string_view retry;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      starred = true;
      after_star = pattern;
      retry = name;
    } else if (pattern.empty() || !detail::take_glob_atom(pattern, detail::take_character(name))) {
      if (!starred) return false;
      detail::take_character(retry);
      pattern = after_star;
      name = retry;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

/// Spells out `{a,b}` alternatives, nested ones too. Past 1,024 results, braces stay as they are.
inline std::vector<std::string> expand_braces(std::string_view pattern) {
  constexpr std::size_t most = 1024;
  std::vector<std::string> done;
  std::vector<std::string> pending{std::string(pattern)};
  while (!pending.empty()) {
    std::string text = std::move(pending.back());
    pending.pop_back();
    std::vector<std::vector<std::size_t>> open;  // For each open brace: its place, then its commas'.
    std::vector<std::size_t> cuts;
    for (std::size_t i = 0; i < text.size() && (cuts.empty() || !open.empty()); ++i) {
      if (text[i] == '\\') {
        ++i;
      } else if (text[i] == '{') {
        open.push_back({i});
      } else if (!open.empty() && (text[i] == ',' || text[i] == '}')) {
        open.back().push_back(i);
        if (text[i] == ',') continue;
        if (open.back().size() > 2) cuts = open.back();
        open.pop_back();
      }
    }
    if (cuts.empty() || done.size() + pending.size() + cuts.size() > most + 1) {
      done.push_back(std::move(text));
      continue;
    }
    for (std::size_t i = cuts.size() - 1; i > 0; --i) {
      pending.push_back(concat(text.substr(0, cuts.front()),
                               text.substr(cuts[i - 1] + 1, cuts[i] - cuts[i - 1] - 1),
                               text.substr(cuts.back() + 1)));
    }
  }
  return done;
}

/// A pattern for a whole path: names as in name_matches(), `{a,b}`, and `**` for any number of names.
/// `src/**` matches `src` itself too. `*.c` matches at the top only; `**/*.c` matches at any depth.
class Glob {
 public:
  explicit Glob(std::string_view pattern) {
    for (const auto& alternative : expand_braces(pattern)) {
      const auto parts = names_in(alternative);
      alternatives_.emplace_back(parts.begin(), parts.end());
    }
  }

  bool matches(std::string_view path) const { return walk(path, false); }

  /// Whether anything inside the folder `path` could match.
  bool may_match_below(std::string_view path) const { return walk(path, true); }

 private:
  /// An absolute path starts with an empty name, so it never matches a relative pattern's first name.
  static std::vector<std::string_view> names_in(std::string_view path) {
    std::vector<std::string_view> names;
    if (path.starts_with('/')) names.emplace_back();
    for (const auto name : split(path, '/')) {
      if (!name.empty() && name != ".") names.push_back(name);
    }
    return names;
  }

  bool walk(std::string_view path, bool below) const {
    const auto names = names_in(path);
    return std::ranges::any_of(alternatives_, [&](const auto& parts) { return walk(parts, names, below); });
  }

  static bool walk(const std::vector<std::string>& parts, const std::vector<std::string_view>& names,
                   bool below) {
    std::size_t part = 0;
    std::size_t after_star = 0;
    std::size_t retry = 0;
    for (std::size_t name = 0; name < names.size();) {
      if (part < parts.size() && parts[part] == "**") {
        if (below) return true;
        after_star = ++part;
        retry = name;
      } else if (part < parts.size() && parts[part].empty() == names[name].empty() &&
                 name_matches(parts[part], names[name])) {
        ++part;
        ++name;
      } else if (after_star == 0) {
        return false;
      } else {
        part = after_star;
        name = ++retry;
      }
    }
    if (below) return part < parts.size();
    while (part < parts.size() && parts[part] == "**") ++part;
    return part == parts.size();
  }

  std::vector<std::vector<std::string>> alternatives_;
};

}  // namespace tenon
