// What the process's environment says.
#pragma once

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>

namespace tenon {

inline std::string environment_variable(const std::string& name, const char* unset = "") {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : unset;
}

/// Whether a terminal may get colours.
inline bool wants_colour() {
  return environment_variable("NO_COLOR").empty() && environment_variable("TERM") != "dumb";
}

/// For where HOME names no folder.
inline std::string home_of_account() {
  passwd user{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  ::getpwuid_r(::geteuid(), &user, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_dir : "/nonexistent";
}

}  // namespace tenon
