// What git in the shell gets of the user's own settings. Their files stay out of sight, since they may hold
// tokens and name programs.
#pragma once

#include "environment.hpp"
#include "tenon/instance.hpp"

namespace tenon::sandbox {

/// By path in the sandbox's home: settings such as the user's name, and their lists of ignored files and of
/// attributes.
Variables users_git_files(const Instance& instance, const std::vector<std::string>& writable);

}  // namespace tenon::sandbox
