#include "scripts/selection.hpp"

#include <algorithm>
#include <utility>

#include "scripts/hazards.hpp"
#include "scripts/reach.hpp"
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
  const auto name = join(segments, ":");
  if (!is_among(name, names)) return {};
  const auto list = split(names, ' ');
  return std::ranges::find(list, name) - list.begin();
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
  if (!any_among(segments, health_words)) return {};
  const auto words = split(health_words, ' ');
  const auto word = std::ranges::find_if(words, [&](auto wanted) { return has(segments, wanted); });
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

Rank as_self_contained_test(const Words& segments) {
  return as_partial_test(segments) == 0 ? Rank(0) : Rank();
}

class Chooser {
 public:
  Chooser(const std::string& folder, Runner runner, Catalog& catalog)
      : folder_(folder), runner_(runner), catalog_(catalog), scripts_(catalog.scripts(folder, runner)) {}

  /// Chooses the best usable script for one role, and tells whether there is one.
  bool fill(std::string_view title, Rank (*rank)(const Words&)) {
    for (const auto& [place, name] : candidates(rank)) {
      if (std::ranges::count(selection.chosen, name, &Choice::name) > 0) return true;
      const Words segments = name_segments(name);
      const Role role = as_lint(segments) ? Role::lint : as_typecheck(segments) ? Role::types : Role::tests;
      if (is_placeholder(scripts_.find(name)->second.body)) {
        selection.reasons.push_back(concat("script '", name, "' is left out: it is a placeholder"));
      } else if (const auto fault = fault_of(name, role)) {
        selection.reasons.push_back(concat("script '", name, "' is left out: ", *fault));
        if (rank == as_test && selection.refused_tests.empty())
          selection.refused_tests = selection.reasons.back();
      } else {
        // A monorepo's members would fill the evidence with what the commands show anyway.
        if (folder_.empty()) selection.reasons.push_back(concat("script '", name, "' is the ", title));
        selection.chosen.push_back({name, role});
        return true;
      }
    }
    return false;
  }

  Selection selection;

 private:
  std::vector<std::pair<std::size_t, std::string>> candidates(Rank (*rank)(const Words&)) const {
    std::vector<std::pair<std::size_t, std::string>> found;
    for (const auto& [name, segments] : names_) {
      const Rank place = rank(segments);
      if (place && !any_among(segments, chore_words) && !is_hook(scripts_, name) && can_be_spelt(name))
        found.emplace_back(*place, name);
    }
    std::ranges::sort(found);
    return found;
  }

  std::optional<std::string> fault_of(const std::string& name, Role role) {
    const Reach reach = reach_of({folder_, runner_, name}, catalog_);
    // Linters are where fixers hide, and a project loses little without one.
    if (!reach.hazard && reach.passes_limit && role == Role::lint)
      return concat("it runs in packages past the first ", most_parts, ", which were not read");
    return reach.hazard;
  }

  std::vector<std::pair<std::string, Words>> segmented_names() const {
    std::vector<std::pair<std::string, Words>> names;
    names.reserve(scripts_.size());
    for (const auto& script : scripts_) names.emplace_back(script.first, name_segments(script.first));
    return names;
  }

  const std::string& folder_;
  Runner runner_;
  Catalog& catalog_;
  const Scripts& scripts_;
  std::vector<std::pair<std::string, Words>> names_ = segmented_names();
};

}  // namespace

Selection select_scripts(const std::string& folder, Runner runner, Catalog& catalog) {
  Chooser chooser(folder, runner, catalog);
  if (chooser.fill("test script", as_test)) {
    chooser.selection.refused_tests.clear();
  } else if (!chooser.fill("health script", as_health)) {
    chooser.fill("test script", folder.empty() ? as_partial_test : as_self_contained_test);
  }
  chooser.fill("type check", as_typecheck);
  chooser.fill("linter", as_lint);
  return std::move(chooser.selection);
}

}  // namespace tenon::project
