#include "alternatives.hpp"

#include "output/absences.hpp"
#include "output/programs.hpp"

namespace tenon::checks {
namespace {

/// Why an alternative's result says nothing about the code, or "".
std::string obstacle_to(const Check& alternative) {
  if (alternative.missing_program) return absence_of(*alternative.missing_program);
  // It runs outside the environment that the missing program would have made.
  const bool all_listed = alternative.errors <= alternative.problems.size();
  const auto library = alternative.status == Status::failed && all_listed
                           ? missing_library(alternative.output, alternative.problems)
                           : std::nullopt;
  return library ? concat("it lacks a dependency (", *library, ')') : "";
}

}  // namespace

project::CommandPlan plan_for(const std::string& command, const project::Profile& profile) {
  const auto plan = std::ranges::find(profile.plans, command, &project::CommandPlan::command);
  return plan == profile.plans.end() ? project::CommandPlan{command} : *plan;
}

Result<Check> run_plan(const project::CommandPlan& plan,
                       const std::function<Result<Check>(const std::string&)>& run) {
  TENON_TRY(own, run(plan.command));
  if (!own.missing_program) return own;
  for (const auto& command : plan.alternatives) {
    auto other = run(command);
    if (!other && other.error().code != Code::forbidden) return other;
    if (other && other->missing_program == own.missing_program) continue;
    const auto obstacle = other ? obstacle_to(*other) : other.error().message;
    if (!obstacle.empty()) {
      own.notes.push_back(concat('`', command, "` cannot run in its place: ", obstacle, '.'));
      continue;
    }
    other->instead_of = plan.command;
    other->notes.push_back(
        concat("It ran in place of `", plan.command, "`, since ", absence_of(*own.missing_program), '.'));
    return other;
  }
  own.notes.push_back(install_hint(*own.missing_program));
  return own;
}

}  // namespace tenon::checks
