// Whether a set of bundles would boot, among all the modules that the host would find.
#pragma once

#include "store/store.hpp"

namespace tenon::bundle {

bool is_guard(const Manifest& manifest);

/// Refuses what `after` breaks and `before` did not, so that a set that is broken can still be mended.
/// Returns warnings about what may be meant.
Result<std::vector<std::string>> check_requirements(const Instance& instance, const Store& store,
                                                    const Bundles& before, const Bundles& after);

/// What the modules of `added` require, and no module at all would be with the set `after`. Each comes with
/// the bundle that wants it.
std::vector<std::pair<Requirement, const Installed*>> absent_requirements(const Instance& instance,
                                                                          const Store& store,
                                                                          const Bundles& added,
                                                                          const Bundles& after);

}  // namespace tenon::bundle
