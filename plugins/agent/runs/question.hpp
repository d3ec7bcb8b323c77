// An approval, put to the person at the terminal.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/agent.hpp"
#include "tenon/support/process.hpp"

namespace tenon::runs {

bool has_a_person(const Call& call);

/// What is about to happen, in full.
std::string approval_text(const agent::Approval& approval, bool colour);

/// Whether the person at the terminal says yes. Anything else is a no.
Result<bool> confirm(Call& call, std::string_view question);

/// For a terminal: nothing in it can steer that, and it is in colour unless the user wants none.
std::string diff_for_terminal(std::string_view diff);

/// `unavailable` where the input ends, so that the run is parked. `interruption` may be null.
Result<agent::Decision> ask_at_terminal(Call& call, const agent::Approval& approval,
                                        const Wakeup* interruption);

}  // namespace tenon::runs
