#pragma once

#include "tenon/tenon.hpp"

namespace tenon::calculator {

void add_tool(Module& module);

}  // namespace tenon::calculator
