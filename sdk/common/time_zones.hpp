// Where the rules of the time zones are.
#pragma once

#include <filesystem>

#include "common/environment.hpp"

namespace tenon {

/// TZDIR, or the system's folder, which gets updates. On a system without one, it is the copy that a package
/// carries.
inline std::string zones_folder() {
  const char* systems = "/usr/share/zoneinfo";
  if (std::string named = environment_variable("TZDIR"); !named.empty())
    return std::filesystem::absolute(named);
  if (::access("/usr/share/zoneinfo/Etc/UTC", R_OK) == 0) return systems;
  std::error_code fault;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", fault);
  return fault ? systems : (program.parent_path().parent_path() / "share/tenon/zoneinfo").native();
}

}  // namespace tenon
