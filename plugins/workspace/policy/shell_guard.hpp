#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/policy.hpp"

namespace tenon::policy {

/// Applies the settings' shell rules.
Result<Ruling> rule_on(const CommandLine& line, Call& call);
Result<Course> course_for(const CommandLine& line, Call& call);

}  // namespace tenon::policy
