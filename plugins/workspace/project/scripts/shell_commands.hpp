// Enough of the shell's grammar to see what a script runs. It expands nothing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "words.hpp"

namespace tenon::project {

/// The simple commands in `script`, each as its words without their quotes. None is empty.
std::vector<Words> shell_commands(std::string_view script);

}  // namespace tenon::project
