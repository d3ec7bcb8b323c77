// The programs that modules declare.
#pragma once

#include "tenon/contracts/programs.hpp"

namespace tenon::programs {

Result<Program> read_program(Json descriptor, const Link& link);
Result<Program> find_program(const std::string& name, const Link& link);

}  // namespace tenon::programs
