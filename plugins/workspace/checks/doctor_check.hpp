// What `tenon doctor` says of the programs that the project's checks need.
#pragma once

#include "tenon/tenon.hpp"

namespace tenon::checks {

void add_doctor_check(Module& module);

}  // namespace tenon::checks
