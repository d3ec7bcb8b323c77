// Runs batches, alone or in a transaction that a call above holds.
#pragma once

#include "connection.hpp"

namespace tenon::db {

/// With this module's rights, on behalf of the caller.
Result<std::vector<Rows>> execute_own(const Batch& batch, const Call& call);

/// The name of a channel or a lock as the database has it: a confined module's are apart from all others.
std::string shared_name(const CallInfo& info, const std::string& name);

}  // namespace tenon::db
