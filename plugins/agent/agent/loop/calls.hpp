// Runs the calls of the model's last message: read-only ones side by side, the others in order.
#pragma once

#include "loop/run.hpp"

namespace tenon::agent {

/// Those that have a result already are left alone.
Next run_calls(Run& run);

/// Repeats the calls that made the draft, which was lost with its session.
Next restore_draft(Run& run);

}  // namespace tenon::agent
