// What a script in Python says that it needs. No I/O.
#pragma once

#include "tenon/json.hpp"

namespace tenon::scripts {

struct PythonNeeds {
  std::vector<std::string> dependencies;
  /// Of Python's versions, as npm would write it.
  std::string range;
};

/// From the script's own block of metadata (PEP 723) if it has one, else from `pyproject`, which may be
/// empty.
Result<PythonNeeds> python_needs(std::string_view script, std::string_view pyproject);

/// A lock may come from anyone, and pip would follow a URL or an option in it.
Result<> check_python_lock(std::string_view lock);

}  // namespace tenon::scripts
