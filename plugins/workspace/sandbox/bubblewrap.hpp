// Finding bubblewrap, and telling why it did not start.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "settings.hpp"
#include "tenon/instance.hpp"

namespace tenon::sandbox {

/// A program in the system's folders or on PATH, never reached through one of `writable`.
std::optional<std::string> find_trusted(std::string_view name, const std::vector<std::string>& writable);

Result<std::string> find_bubblewrap(const Instance& instance, const Settings& settings,
                                    const std::vector<std::string>& writable);

/// The cause and the fix, from what was printed before the sandbox stood.
Error diagnose(std::string_view printed, const std::string& prefix);

/// The one in /usr/bin or Tenon's own, if that is the one to use. It may start before the writable folders
/// are known: whoever can replace a program there already has all the user's rights.
std::optional<std::string> usual_bubblewrap(const Instance& instance, const Settings& settings);

}  // namespace tenon::sandbox
