#pragma once

#include "tenon/tenon.hpp"

namespace tenon::json_query {

void add_tool(Module& module);

}  // namespace tenon::json_query
