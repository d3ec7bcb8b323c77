#include "scripts/recipes.hpp"

#include "common/workspace_members.hpp"

namespace tenon::project {
namespace {

std::string without_continuations(std::string_view text) {
  std::string joined;
  for (auto line : split(text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    const bool continued = line.ends_with('\\');
    joined += concat(line.substr(0, line.size() - (continued ? 1 : 0)), continued ? ' ' : '\n');
  }
  return joined;
}

using MakeVariables = std::map<std::string, std::string, std::less<>>;

/// Replaces each `$(NAME)` or `${NAME}` that has a known value, one level deep.
std::string with_variables(std::string_view line, const MakeVariables& variables) {
  constexpr std::size_t longest = 1 << 16;
  std::string expanded;
  for (auto at = line.find('$'); at != std::string_view::npos && expanded.size() < longest;
       at = line.find('$')) {
    expanded += line.substr(0, at);
    line.remove_prefix(at);
    const bool opens = line.starts_with("$(") || line.starts_with("${");
    const auto end = opens ? line.find_first_of(")}") : std::string_view::npos;
    const auto value =
        end == std::string_view::npos ? variables.end() : variables.find(line.substr(2, end - 2));
    expanded += value == variables.end() ? "$" : value->second;
    line.remove_prefix(value == variables.end() ? 1 : end + 1);
  }
  return concat(expanded, line);
}

}  // namespace

Scripts parse_makefile(std::string_view text) {
  Scripts targets;
  std::string first_goal;
  MakeVariables variables{{"MAKE", "make"}};
  std::vector<Script*> current;
  const auto add_recipe = [&](std::string_view recipe) {
    for (Script* target : current) target->body += concat(trim(recipe, " \t@-+"), '\n');
  };
  const auto joined = without_continuations(text);
  for (const auto written : split(joined, '\n')) {
    const auto expanded = with_variables(written, variables);
    if (expanded.starts_with('\t')) {
      add_recipe(expanded);
      continue;
    }
    const auto line = std::string_view(expanded).substr(0, expanded.find('#'));
    const auto mark = line.find_first_of(":=");
    if (mark == std::string_view::npos) continue;
    const auto names = words_in(line.substr(0, mark), " \t?+");
    const auto rest = line.substr(std::min(line.find_first_not_of(':', mark), line.size()));
    current.clear();
    if (rest.starts_with('=')) {
      if (!names.empty()) variables[std::string(names.back())] += concat(rest.substr(1), ' ');
      continue;
    }
    const auto prerequisites = rest.substr(0, rest.find(';'));
    // That sets a variable for the target, unless the sign is in a reference such as $(DIRS:%=test/%).
    if (contains(prerequisites.substr(0, prerequisites.find('$')), "=")) continue;
    for (const auto name : names) {
      if (name.starts_with('.') || contains(name, "%")) continue;
      if (first_goal.empty()) first_goal = name;
      current.push_back(&targets[std::string(name)]);
      for (const auto needed : words_in(prerequisites)) current.back()->companions.emplace_back(needed);
    }
    if (prerequisites != rest) add_recipe(rest.substr(prerequisites.size() + 1));
  }
  if (const auto goal = variables.find(".DEFAULT_GOAL"); goal != variables.end()) {
    first_goal = trim(goal->second);
  }
  targets[std::string(default_goal)].companions = {first_goal};
  return targets;
}

Scripts parse_justfile(std::string_view text) {
  Scripts recipes;
  Script* current = nullptr;
  const auto joined = without_continuations(text);
  for (const auto line : split(joined, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with(' ') || line.starts_with('\t')) {
      if (current != nullptr) current->body += concat(trim(line, " \t@-"), '\n');
      continue;
    }
    current = nullptr;
    const auto colon = line.find(':');
    const auto head = words_in(line.substr(0, colon), " \t@");
    if (colon == std::string_view::npos || contains(line, ":=") || line.starts_with('[') || head.empty())
      continue;
    current = &recipes[std::string(head.front())];
    for (const auto needed : words_in(line.substr(colon + 1), " \t()&"))
      current->companions.emplace_back(needed);
  }
  return recipes;
}

}  // namespace tenon::project
