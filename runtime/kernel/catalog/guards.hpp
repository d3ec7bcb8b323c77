// The modules that a project must not displace.
#pragma once

#include <set>
#include <vector>

#include "kernel/catalog/index.hpp"

namespace tenon::runtime {

/// The names of the guards among `modules`, and of all that those need. A broken manifest may be a guard's.
std::set<std::string_view> guards_among(const std::vector<const Installed*>& modules);

}  // namespace tenon::runtime
