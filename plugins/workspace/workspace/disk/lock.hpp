// Locks among processes. One lasts as long as its descriptor, or a copy of that.
#pragma once

#include "tenon/call.hpp"
#include "tenon/support/file.hpp"

namespace tenon::workspace {

/// The descriptor is closed if someone else holds the lock.
Result<Descriptor> try_lock(const std::string& file);
/// Waits for it, until `call` is cancelled. That may be null.
Result<Descriptor> await_lock(const std::string& file, const Call* call);

}  // namespace tenon::workspace
