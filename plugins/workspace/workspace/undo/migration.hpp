// Undo data as release 1.0.0 stored it: a log, one file of copies, and the names of git's blobs.
#pragma once

#include "rules/layout.hpp"

namespace tenon::workspace {

/// True if the log was of that format, and has now been replaced. The caller holds its lock.
Result<bool> migrate_from_first_format(const Layout& layout, const std::string& folder, int log);

}  // namespace tenon::workspace
