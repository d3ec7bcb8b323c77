// The view as mounts.
#pragma once

#include <vector>

#include "gate/gate.hpp"

namespace tenon::workspace {

/// Fails for a project root that a sandbox could not confine.
Result<> check_root(const Layout& layout);

/// `own_areas` are the session's /tmp and virtual files.
std::vector<Mount> plan_mounts(const Layout& layout, const std::vector<Area>& own_areas,
                               const GateTerms& gate, bool drafting);

}  // namespace tenon::workspace
