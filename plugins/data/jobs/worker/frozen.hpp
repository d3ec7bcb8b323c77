// SQLite has one write lock, and nothing takes it from a process that lives.
#pragma once

#include <sys/types.h>

namespace tenon::jobs {

/// Kills that process if it is a Tenon that is stopped while it has the lock.
bool end_if_frozen(pid_t worker);

}  // namespace tenon::jobs
