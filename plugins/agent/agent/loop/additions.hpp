// What other modules add to a run as it goes: notes on its calls, and objections to its end.
#pragma once

#include "loop/run.hpp"

namespace tenon::agent {

/// For the calls that have finished since the last time.
Result<> add_call_notes(Run& run);

/// For a model that says it is done. It gives whether the model has been told to go on.
Result<bool> hear_objections(Run& run);

}  // namespace tenon::agent
