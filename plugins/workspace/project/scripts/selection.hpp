// Which of a package's scripts validate it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scripts/catalog.hpp"

namespace tenon::project {

/// What a command shows of the code, the most telling first.
enum class Role : std::uint8_t { tests, build, types, lint };

struct Choice {
  std::string name;
  Role role = Role::tests;
};

struct Selection {
  /// A test script or else a health script, then a type check, then a linter.
  std::vector<Choice> chosen;
  /// Why each script was chosen, or passed over though its name fitted.
  std::vector<std::string> reasons;
  /// The reason, where there is a test script and none can be used.
  std::string refused_tests;
};

Selection select_scripts(const std::string& folder, Runner runner, Catalog& catalog);

}  // namespace tenon::project
