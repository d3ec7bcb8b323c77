// Tells the failures that a run has caused from those that were there before. This does no I/O.
#pragma once

#include "tenon/contracts/agent.hpp"

namespace tenon::agent {

/// A failure is the same one if its command and its test, or its command, file and message are. Lines move
/// with edits, so they do not count. Without `before`, all are new.
Validation compare_reports(const std::optional<checks::Report>& before, const checks::Report& after);

/// Where a program is missing, and no other check makes up for the one that needs it.
std::optional<Error> why_unchecked(const checks::Report& report,
                                   const std::vector<workspace::Changed>& changed);

}  // namespace tenon::agent
