// SQLite has one write lock, and nothing takes it from a process that lives.
#pragma once

#include "tenon/contracts/db.hpp"

namespace tenon::jobs {

/// Kills a worker that is stopped while it has the lock, once a lease of its has run out. It gives
/// whether there was one.
Result<bool> end_frozen_workers(const Link& link);

}  // namespace tenon::jobs
