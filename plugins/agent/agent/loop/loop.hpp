// The agent loop.
#pragma once

#include "loop/run.hpp"

namespace tenon::agent {

/// Goes on from wherever the journal stands, until the run ends or must wait.
Result<Ending> run_loop(Run& run);

}  // namespace tenon::agent
