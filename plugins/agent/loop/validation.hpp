// Runs the project's checks before a run's first change and after its last, and has the model repair.
#pragma once

#include "loop/run.hpp"

namespace tenon::agent {

/// Once a run, before the first call that may change something.
Next take_baseline(Run& run);

/// For a model that says it is done. To go on means that it has been told what to repair.
Next validate_changes(Run& run);

}  // namespace tenon::agent
