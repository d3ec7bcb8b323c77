#pragma once

#include "tenon/tenon.hpp"

namespace tenon::github {

void add_route(Module& module);

}  // namespace tenon::github
