#include "rules/course.hpp"

#include <set>

namespace tenon::policy {
namespace {

/// The program, and what says which of its jobs is meant: `sed`, `npm install`, `npm run build`.
std::string kind_of(const Words& words) {
  constexpr std::array with_verbs{"bun", "bundle", "cargo", "composer", "deno",  "docker", "dotnet",
                                  "git", "go",     "just",  "make",     "mix",   "npm",    "npx",
                                  "pip", "pip3",   "pnpm",  "poetry",   "tenon", "uv",     "yarn"};
  constexpr std::array with_names{"-m", "exec", "run", "task", "x"};
  std::string kind(program_name(words.front().text));
  const bool by_module = kind.starts_with("python") && words.size() > 1 && words[1].text == "-m";
  if (words.size() < 2 || (!has(with_verbs, kind) && !by_module)) return kind;
  kind += ' ' + words[1].text;
  return words.size() > 2 && has(with_names, words[1].text) ? concat(kind, ' ', words[2].text) : kind;
}

/// They change no file themselves, so they widen no "always".
bool only_passes_text(std::string_view kind) {
  return has(std::array{"cat", "cd", "echo", "grep", "head", "ls", "printf", "pwd", "tail", "true", "wc"},
             kind);
}

}  // namespace

Course course_of(std::string_view command_line, const Plan& plan, const ShellRules& rules,
                 const Ruling& listed) {
  std::set<std::string> kinds;
  bool opaque = false;
  for (const Step& step : plan.steps) {
    if (std::string kind = kind_of(step.words); !step.respelt && !only_passes_text(kind))
      kinds.insert(std::move(kind));
  }
  for (const Hazard& hazard : plan.hazards) {
    if (hazard.reason == hazards::redirection) kinds.insert("> FILE");
    const bool unread = hazard.reason == hazards::unparsed || hazard.reason == hazards::too_deep;
    if (unread) kinds.emplace(command_line);
    opaque |= unread || hazard.reason == hazards::evaluation;
  }
  if (kinds.empty()) kinds.emplace(command_line);
  // A command that a rule names could be hidden in such a line.
  const bool ruled = listed.origin != "built in" || (opaque && !(rules.ask.empty() && rules.deny.empty()));
  return {rules.inherit_defaults && listed.decision == Decision::ask && !ruled, {kinds.begin(), kinds.end()}};
}

}  // namespace tenon::policy
