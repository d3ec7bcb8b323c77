#include "scripts/selection.hpp"

#include <algorithm>
#include <utility>

#include "survey.hpp"
#include "tenon/support/text.hpp"

namespace tenon::project {
namespace {

constexpr std::string_view health_words = "check doctor health verify validate ci";
constexpr std::string_view whole_repository_words =
    "repo all workspace workspaces monorepo project root full";
/// Segments of scripts that serve a person or change the checkout, whatever else their name says.
constexpr std::string_view chore_words =
    "dev debug serve start open update updates install setup clean release staged";

/// How well a name fits a role: lower is better, and nothing means not at all.
using Rank = std::optional<std::size_t>;

/// The place of a name in `names`, where segments are joined by colons.
Rank place_in(const Words& segments, std::string_view names) {
  const auto list = split(names, ' ');
  const auto found = std::ranges::find(list, join(segments, ":"));
  return found == list.end() ? Rank() : Rank(found - list.begin());
}

Rank as_test(const Words& segments) {
  return place_in(segments, "test tests test:ci ci:test test:all test:run test:once test:unit unit:test");
}

Rank as_typecheck(const Words& segments) {
  return place_in(segments,
                  "typecheck type:check check:types types:check check:type typecheck:all typecheck:ci "
                  "test:types lint:types tsc");
}

Rank as_lint(const Words& segments) {
  return place_in(segments, "lint lint:all lint:ci lint:check ci:lint check:lint eslint lint:js lint:ts");
}

/// A part of the tests, such as `test:e2e`, which may need more than the checkout to run.
Rank as_partial_test(const Words& segments) {
  if (segments.size() < 2 || segments.front() != "test" || as_typecheck(segments)) return {};
  return any_among(segments, "e2e integration browser") ? 1 : 0;
}

Rank as_health(const Words& segments) {
  const auto words = split(health_words, ' ');
  const auto word = std::ranges::find_if(words, [&](auto wanted) { return has(segments, wanted); });
  if (word == words.end()) return {};
  const bool narrow = std::ranges::any_of(segments, [](const auto& segment) {
    return !is_among(segment, health_words) && !is_among(segment, whole_repository_words);
  });
  std::size_t breadth = any_among(segments, whole_repository_words) ? 0 : 1;
  if (narrow) breadth += 2;
  // These get their own turn afterwards.
  if (as_typecheck(segments) || as_lint(segments)) breadth = 4;
  return breadth * words.size() + static_cast<std::size_t>(word - words.begin());
}

bool is_hook(const Scripts& scripts, std::string_view name) {
  return (name.starts_with("pre") && scripts.contains(name.substr(3))) ||
         (name.starts_with("post") && scripts.contains(name.substr(4)));
}

/// A leading dash would be read as an option, and a control character cannot be shown on one line.
bool can_be_spelt(std::string_view name) {
  return !name.starts_with('-') && one_line(std::string(name)) == name;
}

/// Chooses the best usable script for one role, and tells whether there is one.
bool fill_role(const Scripts& scripts, std::string_view role, Rank (*rank)(const Words&),
               Selection& selection) {
  std::vector<std::pair<std::size_t, std::string_view>> candidates;
  for (const auto& script : scripts) {
    const Words segments = name_segments(script.first);
    const Rank place = rank(segments);
    if (place && !any_among(segments, chore_words) && !is_hook(scripts, script.first) &&
        can_be_spelt(script.first)) {
      candidates.emplace_back(*place, script.first);
    }
  }
  std::ranges::sort(candidates);
  for (const auto& candidate : candidates) {
    const auto name = candidate.second;
    if (has(selection.chosen, name)) return true;
    const auto fault =
        is_placeholder(scripts.find(name)->second.body) ? "it is a placeholder" : hazard_of(scripts, name);
    selection.reasons.push_back(fault ? concat("script '", name, "' is left out: ", *fault)
                                      : concat("script '", name, "' is the ", role));
    if (fault) continue;
    selection.chosen.emplace_back(name);
    return true;
  }
  return false;
}

}  // namespace

Selection select_scripts(const Scripts& scripts) {
  Selection selection;
  if (!fill_role(scripts, "test script", as_test, selection) &&
      !fill_role(scripts, "health script", as_health, selection)) {
    fill_role(scripts, "test script", as_partial_test, selection);
  }
  fill_role(scripts, "type check", as_typecheck, selection);
  fill_role(scripts, "linter", as_lint, selection);
  return selection;
}

}  // namespace tenon::project
