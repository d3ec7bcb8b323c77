// How `tenon-scripts` has a package manager run. That is a module of its own, so that a script's start does
// not boot the sandbox.
#pragma once

#include "tenon/link.hpp"

namespace tenon::scripts {

struct PackageRun {
  std::vector<std::string> arguments;
  std::string folder;
  std::vector<std::string> readable;
  static constexpr auto fields = tenon::fields(
      field("arguments", &PackageRun::arguments, "They must let no code of a package or a module run"),
      field("folder", &PackageRun::folder, "Where it starts and may write. It has a subfolder scratch"),
      field("readable", &PackageRun::readable));
};

inline constexpr Service<PackageRun, void> package_run{"tenon-packages.run",
                                                       "Runs pip or npm in the sandbox"};

}  // namespace tenon::scripts
