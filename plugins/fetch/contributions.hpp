// What the module is gathered from.
#pragma once

#include "tenon/contracts/http.hpp"
#include "tenon/tenon.hpp"

namespace tenon::fetching {

void add_tool(Module& module);
void add_rules(Module& module);

inline constexpr std::string_view listing_hint =
    "Use a public address. The user can list a host under permissions.fetch.allowHosts.";

Result<http::Reach> reach_of(const Instance& instance);

}  // namespace tenon::fetching
