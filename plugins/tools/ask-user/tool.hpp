#pragma once

#include "tenon/tenon.hpp"

namespace tenon::ask_user {

void add_tool(Module& module);

}  // namespace tenon::ask_user
