// Runs a validation command, or an alternative where its program is not installed.
#pragma once

#include <functional>
#include <string>

#include "tenon/contracts/checks.hpp"
#include "tenon/contracts/project.hpp"

namespace tenon::checks {

/// A module that provides the profile in Tenon's place may give no plans.
project::CommandPlan plan_for(const std::string& command, const project::Profile& profile);

/// The check of the first way that can run here. Where none can, that of the project's own command.
Result<Check> run_plan(const project::CommandPlan& plan,
                       const std::function<Result<Check>(const std::string&)>& run);

}  // namespace tenon::checks
