#include "search/selection.hpp"

namespace tenon::files {

Selection::Selection(std::string_view pattern) : negated_(pattern.starts_with('!')) {
  for (std::string text : expand_braces(pattern.substr(negated_ ? 1 : 0))) {
    if (text.ends_with('/')) text += "**";
    names_.push_back(text.substr(text.rfind('/') + 1));
    globs_.emplace_back(contains(text, "/") ? text : "**/" + text);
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
