// The view as mounts.
#pragma once

#include <vector>

#include "watch/survey.hpp"

namespace tenon::workspace {

/// Fails for a project root that a sandbox could not confine.
Result<> check_root(const Layout& layout);

Result<std::vector<Mount>> plan_mounts(const std::vector<Area>& areas, const Survey& survey,
                                       const Owners& unlock);

}  // namespace tenon::workspace
