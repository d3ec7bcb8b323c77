#include "search/selection.hpp"

#include "common/unicode_forms.hpp"

namespace tenon::files {
namespace {

/// Frameworks name folders `[lang]` and files `[...id].tsx`, so a bracket opens a class or stands for itself.
/// Past so many readings, it only stands for itself.
std::vector<std::string> bracket_readings(std::string_view pattern) {
  constexpr std::size_t most = 64;
  std::vector<std::string> readings(1);
  bool escaped = false;
  for (const char letter : pattern) {
    const bool opens = letter == '[' && !escaped;
    const std::size_t known = readings.size();
    for (std::size_t i = 0; i < known; ++i) {
      if (opens && known < most) readings.push_back(readings[i] + letter);
      readings[i] += opens ? "\\[" : std::string(1, letter);
    }
    escaped = letter == '\\' && !escaped;
  }
  return readings;
}

std::set<std::string> readings_of(const std::string& pattern) {
  std::set<std::string> readings;
  for (const std::string& text : bracket_readings(pattern))
    readings.insert(
        {text, in_unicode_form(text, UTF8PROC_COMPOSE), in_unicode_form(text, UTF8PROC_DECOMPOSE)});
  return readings;
}

}  // namespace

Selection::Selection(std::string_view pattern) : negated_(pattern.starts_with('!')) {
  for (std::string alternative : expand_braces(pattern.substr(negated_ ? 1 : 0))) {
    if (alternative.ends_with('/')) alternative += "**";
    for (const std::string& text : readings_of(alternative)) {
      names_.insert(text.substr(text.rfind('/') + 1));
      globs_.emplace_back(contains(text, "/") ? text : "**/" + text);
    }
  }
}

bool Selection::matches(std::string_view relative) const {
  return std::ranges::any_of(globs_, [&](const Glob& glob) { return glob.matches(relative); }) != negated_;
}

std::vector<std::string> Selection::ripgrep_options() const {
  const auto means_the_same = [](std::string_view name) {
    return !name.empty() && name != "*" && !contains(name, "**") &&
           name.find_first_of("?[]{}\\:,") == std::string_view::npos;
  };
  if (negated_ || !std::ranges::all_of(names_, means_the_same)) return {};
  std::vector<std::string> options{"--type=wanted"};
  for (const std::string& name : names_) options.push_back("--type-add=wanted:" + name);
  return options;
}

}  // namespace tenon::files
