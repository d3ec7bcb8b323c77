#include "plans.hpp"

#include "scripts/hazards.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::project {
namespace {

std::string in_folder(std::string_view folder, std::string_view command) {
  if (folder.empty()) return std::string(command);
  // `cd` would take a leading dash for an option.
  return concat("cd ", shell_word(concat(folder.starts_with('-') ? "./" : "", folder)), " && ", command);
}

Words operands_of(const Invocation& command) {
  Words operands{command.program()};
  for (auto i = command.first() + 1; i < command.words().size(); ++i) {
    if (!command.words()[i].starts_with('-')) operands.push_back(command.words()[i]);
  }
  return operands;
}

/// Whether `outer` runs the proposal's script, or its one program on the same operands with at least its
/// flags.
bool runs(const Reach& outer, const Proposal& proposal) {
  if (proposal.reach.steps.empty()) return false;
  const Step& own = proposal.reach.steps.front();
  const auto is_reached = [&](const ScriptId& script) { return outer.scripts.contains(script); };
  if (!own.calls.empty()) return std::ranges::all_of(own.calls, is_reached);
  const Words& words = own.command.words();
  return proposal.reach.steps.size() == 1 && std::ranges::any_of(outer.steps, [&](const Step& step) {
           return step.folder == own.folder && operands_of(step.command) == operands_of(own.command) &&
                  std::all_of(words.begin() + static_cast<std::ptrdiff_t>(own.command.first()) + 1,
                              words.end(),
                              [&](const std::string& word) { return has(step.command.words(), word); });
         });
}

bool calls_itself_repo_wide(const Proposal& proposal) {
  if (!proposal.folder.empty() || proposal.stack != "node" || proposal.role != Role::tests) return false;
  return any_among(name_segments(proposal.command), "repo monorepo");
}

/// Whether `outer` does the work of `member`, which it does not call, by a program that looks through all
/// folders.
bool sweeps_over(const Proposal& outer, const Proposal& member, const Survey& survey) {
  if (outer.role != member.role || !is_below(member.folder, outer.folder)) return false;
  if (outer.stack != "node" || member.stack != "node") return false;
  const auto part = std::ranges::find(survey.parts.list, member.folder, &Part::folder);
  if (part->node_workspace != outer.folder) return false;
  // A workspace's linter and type check are for all of it, and its own tests for all but its examples.
  if (member.role != Role::tests) return true;
  if (std::ranges::any_of(split(member.folder, '/'), is_side_folder)) return true;
  const auto runs_vitest_or_jest = [](const Step& step) {
    const auto operands = join(operands_of(step.command), "+");
    return is_among(operands, "vitest vitest+run jest");
  };
  return std::ranges::any_of(outer.reach.steps, [&](const Step& step) {
    const auto same_runner = [&](const Step& own) { return own.command.program() == step.command.program(); };
    return step.folder == outer.folder && runs_vitest_or_jest(step) &&
           std::ranges::any_of(member.reach.steps, same_runner);
  });
}

void mark_redundant(Survey& survey) {
  auto& all = survey.proposals;
  for (auto later = all.begin(); later != all.end(); ++later) {
    later->redundant = std::any_of(all.begin(), later, [&](const Proposal& earlier) {
      // The cap may drop a linter, so it cannot stand for tests.
      if (earlier.redundant || (earlier.role > Role::build && later->role <= Role::build)) return false;
      return (earlier.folder == later->folder && earlier.command == later->command) ||
             runs(earlier.reach, *later) || sweeps_over(earlier, *later, survey) ||
             (calls_itself_repo_wide(earlier) && later->role == Role::build);
    });
  }
}

bool only_prepares(const Invocation& command) {
  return is_among(command.program(), "rm mkdir true : install sync ci") ||
         (command.program() == "pip" && command.subcommand() == "install");
}

/// The proposal that does what `step` does, without the wrapper around it.
const Proposal* direct_way(const Step& step, const Proposal& wrapper, const Survey& survey) {
  const auto& program = step.command.program();
  for (const Proposal& other : survey.proposals) {
    if (&other == &wrapper || other.folder != step.folder || other.reach.steps.size() != 1) continue;
    const auto& own = other.reach.steps.front().command;
    const bool same = own.program() == program && (!is_among(program, "cargo go deno mix") ||
                                                   own.subcommand() == step.command.subcommand());
    if (same || (is_among(program, "tox nox pytest") && is_among(own.program(), "pytest unittest")))
      return &other;
  }
  return nullptr;
}

/// For a script or a target that only wraps other commands, such as `make test` around `uv run pytest`, or
/// `pnpm -r test` around the members' scripts: those commands. It gives none unless they do all that it does.
Words unwrapped(const Proposal& wrapper, const Survey& survey) {
  if (wrapper.reach.scripts.empty()) return {};
  std::vector<const Proposal*> ways;
  const auto is_within_a_way = [&](const Step& step) {
    return std::ranges::any_of(ways, [&](const Proposal* way) {
      return std::ranges::any_of(way->reach.steps, [&](const Step& own) {
        return own.folder == step.folder && own.command.words() == step.command.words();
      });
    });
  };
  for (const Proposal& other : survey.proposals) {
    const bool inner = other.folder != wrapper.folder || other.stack != wrapper.stack;
    if (inner && other.redundant && !other.reach.scripts.empty() && runs(wrapper.reach, other))
      ways.push_back(&other);
  }
  for (const Step& step : wrapper.reach.steps) {
    if (!step.calls.empty() || only_prepares(step.command) || is_within_a_way(step)) continue;
    const Proposal* way = direct_way(step, wrapper, survey);
    if (way == nullptr) return {};
    if (!has(ways, way)) ways.push_back(way);
  }
  // The first alternative of each, then the second, and so on. One that has run out repeats its last.
  Words commands;
  for (std::size_t turn = 0;
       std::ranges::any_of(ways, [&](auto* way) { return turn <= way->alternatives.size(); }); ++turn) {
    Words parts;
    for (const Proposal* way : ways) {
      const auto own_turn = std::min(turn, way->alternatives.size());
      const auto line =
          in_folder(way->folder, own_turn == 0 ? way->command : way->alternatives[own_turn - 1]);
      parts.push_back(ways.size() > 1 && !way->folder.empty() ? concat('(', line, ')') : line);
    }
    commands.push_back(join(parts, " && "));
  }
  return commands;
}

CommandPlan plan_of(std::string command, const std::string& folder, const Reach& reach) {
  CommandPlan plan{.command = std::move(command), .folder = folder};
  for (const Step& step : reach.steps) {
    auto program = step.command.starter();
    if (step.folder == folder && !program.empty() && !contains(program, "$") && !has(plan.programs, program))
      plan.programs.push_back(std::move(program));
  }
  return plan;
}

}  // namespace

std::vector<CommandPlan> plan_proposals(Survey& survey, Cap cap) {
  mark_redundant(survey);
  std::vector<const Proposal*> ranked;
  for (const Proposal& proposal : survey.proposals) {
    if (!proposal.redundant) ranked.push_back(&proposal);
  }
  // They lie in one array, so their addresses keep the order of discovery.
  std::ranges::sort(ranked, {}, [](const Proposal* it) { return std::pair(it->role, it); });

  std::vector<CommandPlan> plans;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> taken;
  for (const Proposal* proposal : ranked) {
    const auto command = in_folder(proposal->folder, proposal->command);
    const bool essential = proposal->role <= Role::build;
    const auto own = taken[{proposal->folder, proposal->stack}]++;
    if (cap.for_whole_project ? plans.size() >= cap.commands : !essential && own >= cap.commands) {
      const auto fact = concat("project.maxValidationCommands (", cap.commands, ") leaves out ", command);
      survey.tree.note("settings", fact);
      if (essential) survey.unchecked.push_back(fact);
      continue;
    }
    CommandPlan& plan = plans.emplace_back(plan_of(command, proposal->folder, proposal->reach));
    for (const auto& other : proposal->alternatives)
      plan.alternatives.push_back(in_folder(proposal->folder, other));
    for (auto& other : unwrapped(*proposal, survey)) plan.alternatives.push_back(std::move(other));
  }
  return plans;
}

CommandPlan plan_configured(const std::string& command, Survey& survey) {
  const Reach reach = reach_of(command, "", survey.catalog);
  return plan_of(command, reach.steps.empty() ? "" : reach.steps.front().folder, reach);
}

}  // namespace tenon::project
