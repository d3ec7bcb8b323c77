#pragma once

#include "tenon/tenon.hpp"

namespace tenon::json_query {

void add_tool(Module& module);
void add_doctor_check(Module& module);

}  // namespace tenon::json_query
