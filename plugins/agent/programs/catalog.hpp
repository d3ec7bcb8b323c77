// The programs that modules declare.
#pragma once

#include "names.hpp"

namespace tenon::programs {

Result<Program> read_program(Json descriptor, const Link& link, Names& known);
Result<Program> find_program(const std::string& name, const Link& link);

}  // namespace tenon::programs
