// Where a Python project keeps its tests, and whether unittest can run them.
#pragma once

#include "site.hpp"

namespace tenon::project {

struct PythonTests {
  /// A test file, relative to the site: one that needs pytest, if there is such. Empty where there is none.
  std::string sign;
  /// The arguments of each `unittest discover` that it takes to run them all. Empty unless that would.
  Words unittest_runs;
  /// The folders among those that a discovery from the top does not enter, for want of an __init__.py.
  Words outside_packages;
};

PythonTests find_python_tests(Site& site);

}  // namespace tenon::project
