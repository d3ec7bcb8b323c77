// For a client that starts its servers with a nearly empty environment.
#pragma once

#include <set>

#include "tenon/instance.hpp"

namespace tenon::mcp {

/// The names, never the values: those that settings and manifests mention, and those that are set now and
/// bear on Tenon's folders, its network or its models.
std::set<std::string> needed_variables(const Instance& instance);

}  // namespace tenon::mcp
