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

/// HOME, or where that names no folder, the account's.
inline std::string users_home(std::string home = environment_variable("HOME")) {
  if (home.starts_with('/')) return home;
  passwd user{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  ::getpwuid_r(::geteuid(), &user, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_dir : "/nonexistent";
}

/// `path` with a leading `~` spelled out.
inline std::string with_home(std::string_view path, const std::string& home = users_home()) {
  return path == "~" || path.starts_with("~/") ? home + std::string(path.substr(1)) : std::string(path);
}

}  // namespace tenon
