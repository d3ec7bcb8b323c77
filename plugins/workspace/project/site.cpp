#include "site.hpp"

#include "tenon/support/quoting.hpp"

namespace tenon::project {

void Site::found(std::string_view stack, std::string_view file, std::string_view fact) {
  stack_ = stack;
  if (is_root() || !has(survey.stacks, stack)) found_layout(stack, file, fact);
}

void Site::found_layout(std::string_view stack, std::string_view file, std::string_view fact) {
  if (!has(survey.stacks, stack)) survey.stacks.emplace_back(stack);
  note(file, fact);
}

void Site::propose(Proposal proposal) {
  proposal.folder = path;
  proposal.stack = stack_;
  proposal.reach = reach_of(proposal.command, path, survey.catalog);
  survey.proposals.push_back(std::move(proposal));
}

bool Site::propose_scripts(Runner runner, std::string_view launcher, const Words& others) {
  const auto file = survey.catalog.file_name(path, runner);
  const Selection selection = select_scripts(path, runner, survey.catalog);
  for (const auto& reason : selection.reasons) note(file, reason);
  if (!selection.refused_tests.empty())
    survey.unchecked.push_back(concat(path_in(path, file), ": ", selection.refused_tests));
  for (const auto& [name, role] : selection.chosen) {
    Proposal proposal{.command = concat(launcher, ' ', shell_word(name)), .role = role};
    for (const auto& other : others) proposal.alternatives.push_back(concat(other, ' ', shell_word(name)));
    propose(std::move(proposal));
  }
  return std::ranges::count(selection.chosen, Role::tests, &Choice::role) > 0;
}

bool Site::is_covered(std::string_view stack) const {
  return std::ranges::any_of(survey.proposals, [&](const Proposal& above) {
    return above.covers_below && above.stack == stack && is_below(path, above.folder);
  });
}

bool Site::is_built_from_above() const {
  return std::ranges::any_of(survey.proposals, [&](const Proposal& above) {
    return above.role <= Role::build && is_below(path, above.folder);
  });
}

bool Site::has_proposal(Role first, Role last) const {
  return std::ranges::any_of(survey.proposals, [&](const Proposal& own) {
    return own.folder == path && own.role >= first && own.role <= last;
  });
}

}  // namespace tenon::project
