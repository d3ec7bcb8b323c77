// Whether a set of bundles would boot, among all the modules that the host would find.
#pragma once

#include "store/store.hpp"

namespace tenon::bundle {

bool is_guard(const Manifest& manifest);

/// Refuses what `after` breaks and `before` did not, so that a set that is broken can still be mended.
/// Returns warnings about what may be meant.
Result<std::vector<std::string>> check_requirements(const Instance& instance, const Store& store,
                                                    const Bundles& before, const Bundles& after);

}  // namespace tenon::bundle
