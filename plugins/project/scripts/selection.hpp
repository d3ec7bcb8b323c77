// Which of a package's scripts validate it.
#pragma once

#include <string>
#include <vector>

#include "scripts/hazards.hpp"

namespace tenon::project {

struct Selection {
  /// A test script or else a health script, then a type check, then a linter.
  std::vector<std::string> chosen;
  /// Why each script was chosen, or passed over though its name fitted.
  std::vector<std::string> reasons;
};

Selection select_scripts(const Scripts& scripts);

}  // namespace tenon::project
