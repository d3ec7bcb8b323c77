// Frees what was kept for undoing.
#pragma once

#include "rules/layout.hpp"

namespace tenon::workspace {

/// Each leaves an empty log, which says that changes are missing from it.
Pruned prune_histories(const Layout& layout, const Pruning& wanted);

/// Deletes those that are thirty days old, in all projects. It looks at most once a day.
void expire_histories(const Layout& layout);

}  // namespace tenon::workspace
