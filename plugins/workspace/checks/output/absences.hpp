// Tells a command that failed for want of something installed from one that found a fault.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/contracts/checks.hpp"

namespace tenon::checks {

/// The program whose absence ended the command. A file of the project that is gone is a fault, and gives
/// nothing.
std::optional<std::string> missing_program(std::string_view plain_output, int exit_status);

/// The line that shows a library to be absent, where that explains each of the errors.
std::optional<std::string> missing_library(std::string_view plain_output,
                                           const std::vector<Problem>& problems);

}  // namespace tenon::checks
