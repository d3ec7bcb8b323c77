// The user's commit hooks. They run what the agent wrote, such as its tests, so they get no writable
// repository.
#pragma once

#include "repository.hpp"

namespace tenon::git {

/// Runs pre-commit, prepare-commit-msg and commit-msg on a copy of the index, and then stages the files that
/// they staged there. Gives the message as they left it.
Result<std::string> run_commit_hooks(const Repository& repository, const std::string& message);

/// Whether git would run this hook.
bool has_hook(const Repository& repository, std::string_view name);

}  // namespace tenon::git
