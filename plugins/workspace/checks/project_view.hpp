// What the readers of a check's output may ask about the project.
#pragma once

#include "output/paths.hpp"
#include "tenon/contracts/project.hpp"
#include "tenon/tenon.hpp"

namespace tenon::checks {

/// `call` must outlive the result.
Project project_as_seen_by(const project::CommandPlan& plan, const project::Profile& profile, Call& call);

}  // namespace tenon::checks
