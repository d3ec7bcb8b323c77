#include "scripts/hazards.hpp"
#include "stacks/detectors.hpp"
#include "tenon/internal/workspace_members.hpp"

namespace tenon::project {
namespace {

struct Makefile {
  Scripts targets;
  std::string default_goal;
};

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

/// The explicit rules. Conditionals are not evaluated, so a target gets the recipes of every branch.
Makefile parse_makefile(std::string_view text) {
  Makefile makefile;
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
    if (contains(prerequisites, "=")) continue;
    for (const auto name : names) {
      if (name.starts_with('.') || contains(name, "%")) continue;
      if (makefile.default_goal.empty()) makefile.default_goal = name;
      current.push_back(&makefile.targets[std::string(name)]);
      for (const auto needed : words_in(prerequisites)) current.back()->companions.emplace_back(needed);
    }
    if (prerequisites != rest) add_recipe(rest.substr(prerequisites.size() + 1));
  }
  if (const auto goal = variables.find(".DEFAULT_GOAL"); goal != variables.end()) {
    makefile.default_goal = trim(goal->second);
  }
  return makefile;
}

/// Whether the default goal, with all that it needs, is no chore.
bool only_builds(const Makefile& makefile) {
  constexpr std::string_view chores =
      "help usage clean distclean install uninstall run start dev serve up down push upload sync format fmt "
      "flash";
  std::vector<std::string> reached{makefile.default_goal};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    // `all: clean build` still builds.
    if (is_among(reached[i], chores) && (i == 0 || reached[i] != "clean")) return false;
    const auto target = makefile.targets.find(reached[i]);
    if (target == makefile.targets.end()) continue;
    if (has(words_in(target->second.body), "sudo")) return false;
    for (const auto& needed : target->second.companions) {
      if (makefile.targets.contains(needed) && !has(reached, needed)) reached.push_back(needed);
    }
  }
  return true;
}

}  // namespace

void detect_make(Survey& survey) {
  const auto file = survey.root.first_file({"GNUmakefile", "makefile", "Makefile"});
  // A Makefile beside a CMake cache is CMake's output.
  if (file.empty() || survey.root.has_file("CMakeCache.txt")) return;
  const bool alone = survey.commands.empty();
  survey.found("make", file, "a Make project");
  const auto makefile = parse_makefile(survey.text(file).value_or(""));
  const auto is_usable = [&](std::string_view name) {
    const auto target = makefile.targets.find(name);
    if (target == makefile.targets.end()) return false;
    auto fault = hazard_of(makefile.targets, name);
    if (target->second.companions.empty() && is_placeholder(target->second.body))
      fault = "it is a placeholder";
    if (fault) survey.note(file, concat("target '", name, "' is left out: ", *fault));
    return !fault;
  };
  for (const auto name : split("test tests check verify validate ci doctor health", ' ')) {
    if (!is_usable(name)) continue;
    survey.propose(concat("make ", name));
    return;
  }
  if (alone && only_builds(makefile) && is_usable(makefile.default_goal)) survey.propose("make");
  if (is_usable("lint")) survey.propose("make lint");
}

}  // namespace tenon::project
