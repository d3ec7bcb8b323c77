// A worker's part in schedules. Any number may do it at once.
#pragma once

#include "catalog.hpp"
#include "worker/queue.hpp"

namespace tenon::jobs {

/// Brings the schedules that jobs declare into the table.
Result<> declare_schedules(const Call& call, const Declarations& jobs);

/// Enqueues one job for each schedule that is due, however many times it has missed. Gives whether more are
/// left.
Result<bool> fire_schedules(const Call& call, const Queue& queue, const Declarations& jobs,
                            const std::vector<std::string>& names);

}  // namespace tenon::jobs
