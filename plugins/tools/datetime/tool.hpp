#pragma once

#include "tenon/tenon.hpp"

namespace tenon::datetime {

void add_tool(Module& module);

}  // namespace tenon::datetime
