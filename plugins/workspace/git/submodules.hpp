// Git would start another git for each submodule, which it may not. So the tools go into them themselves.
#pragma once

#include "repository.hpp"

namespace tenon::git {

/// A submodule, and those of a caller's paths that lie in it. With none, all of it is meant.
struct Part {
  Repository repository;
  Words paths;
};

/// Those that `paths` touch, at any depth.
Result<std::vector<Part>> submodules_at(const Repository& repository, const Words& paths);

/// The innermost repository that holds one of `paths`. A submodule's own folder belongs to the one around it.
Result<Repository> open_for(const Call& call, const Words& paths);

/// The submodule at `path`, or without one the project's repository.
Result<Repository> open_named(const Call& call, const std::optional<std::string>& path);

}  // namespace tenon::git
