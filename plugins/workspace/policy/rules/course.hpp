// Whether a command line is left to its effects, and what kinds of command it has. This does no I/O.
#pragma once

#include "rules/judge.hpp"

namespace tenon::policy {

/// `listed` is the ruling of the user's lists alone.
Course course_of(std::string_view command_line, const Plan& plan, const ShellRules& rules,
                 const Ruling& listed);

}  // namespace tenon::policy
