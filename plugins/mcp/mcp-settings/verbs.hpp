// What the module is gathered from.
#pragma once

#include "tenon/tenon.hpp"

namespace tenon::mcp {

void add_change_verbs(Module& module);
void add_list_verb(Module& module);

}  // namespace tenon::mcp
