// What the module is gathered from.
#pragma once

#include "tenon/contracts/http.hpp"
#include "tenon/contracts/search.hpp"
#include "tenon/support/url.hpp"
#include "tenon/tenon.hpp"

namespace tenon::search {

void add_tool(Module& module);
void add_searxng(Module& module);
void add_brave(Module& module);

/// Its status is 200, and its body JSON. `refused` is the hint for a 401 or a 403.
Result<Json> ask_engine(const Call& call, std::string_view engine, const http::Request& request,
                        std::string_view refused);

}  // namespace tenon::search
