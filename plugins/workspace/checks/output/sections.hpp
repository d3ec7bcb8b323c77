// Sorts what a task runner or Make printed by the program that printed it, and the folder in which that ran.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/paths.hpp"

namespace tenon::checks {

struct Section {
  /// Absolute, or relative to the root.
  std::string folder;
  /// Without a task runner's prefix.
  std::vector<std::string_view> lines;
};

std::vector<Section> sections_of(std::string_view plain_output, const Project& project);

}  // namespace tenon::checks
