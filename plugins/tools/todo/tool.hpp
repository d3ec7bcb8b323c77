#pragma once

#include "tenon/tenon.hpp"

namespace tenon::todo {

void add_tool(Module& module);

}  // namespace tenon::todo
