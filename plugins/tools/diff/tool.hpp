#pragma once

#include "tenon/tenon.hpp"

namespace tenon::comparing {

void add_tool(Module& module);

}  // namespace tenon::comparing
