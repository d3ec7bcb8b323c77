// The environment of a command: only what is known to hold no secret.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "settings.hpp"

namespace tenon::sandbox {

using Variables = std::map<std::string, std::string>;

/// Where, below the home folder, a sandbox without a network shows the libraries that Gradle has downloaded.
inline constexpr std::string_view gradle_downloads = "/.gradle-downloads";

/// Of this process. Empty if unset.
std::string_view variable(const char* name);

/// The user's, whose path the private one takes over so that toolchains are where they expect to be.
std::string home_folder();

/// `client_folder` holds `tenon`.
Variables usual_environment(const Settings& settings, std::string_view client_folder);

/// One that makes no program load or run anything from the `writable` folders.
Variables bare_environment(const std::vector<std::string>& writable);

}  // namespace tenon::sandbox
