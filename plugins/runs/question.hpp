// An approval, put to the person at the terminal.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/agent.hpp"
#include "tenon/support/process.hpp"

namespace tenon::runs {

bool has_a_person(const Call& call);

/// What is about to happen, in full.
std::string approval_text(const agent::Approval& approval, bool colour);

/// `unavailable` where the input ends, so that the run is parked. `interruption` may be null.
Result<agent::Decision> ask_at_terminal(Call& call, const agent::Approval& approval,
                                        const Wakeup* interruption);

}  // namespace tenon::runs
