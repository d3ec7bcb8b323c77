// What the module is gathered from.
#pragma once

#include "tenon/tenon.hpp"

namespace tenon::mcp {

void add_serve_verb(Module& module);
void add_config_verb(Module& module);
void add_routes(Module& module);

}  // namespace tenon::mcp
