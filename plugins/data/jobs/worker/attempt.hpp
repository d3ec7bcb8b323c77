// One attempt at a job.
#pragma once

#include "catalog.hpp"
#include "worker/queue.hpp"

namespace tenon::jobs {

/// Runs the handler. Gives how the job is to be settled, or nothing where its transaction has done that.
/// `on_start` gets what cancels it.
Result<std::optional<Settlement>> run_attempt(const Call& call, const Queue& queue, const Declared& declared,
                                              const Claimed& job, std::function<void(tenon_call)> on_start);

/// What follows from an attempt's error.
Settlement after_failure(const Claimed& job, const Policy& policy, const Error& error);

void add_attempt_service(Module& module);

}  // namespace tenon::jobs
