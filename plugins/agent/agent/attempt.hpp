// Sets the loop up for one start or resume, ends it at an abort or the time limit, and records how it ended.
#pragma once

#include "journal/journal.hpp"
#include "tenon/module.hpp"

namespace tenon::agent {

void add_attempt_service(Module& module);

/// The caller holds the run's claim, and has recorded its start.
Result<Outcome> attempt(Call& call, Journal& journal, const std::string& thread, const model::Facts& model);

}  // namespace tenon::agent
