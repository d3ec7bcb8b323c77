#pragma once

#include "tenon/tenon.hpp"

namespace tenon::checks {

void add_run_checks(Module& module);

}  // namespace tenon::checks
