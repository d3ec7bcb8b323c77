// What the module is gathered from.
#pragma once

#include "tenon/tenon.hpp"

namespace tenon::fetching {

void add_tool(Module& module);
void add_url_rule(Module& module);
void add_doctor_check(Module& module);

}  // namespace tenon::fetching
