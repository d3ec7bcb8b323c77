// The registries that the user's package managers are set to use. A sandbox gets those settings, and none of
// the credentials beside them.
#pragma once

#include "environment.hpp"
#include "tenon/contracts/network.hpp"

namespace tenon::sandbox {

/// What a sandbox is given before its first command.
struct Furnishings {
  Variables variables;
  /// By their paths inside.
  std::map<std::string, std::string> files;
};

std::vector<network::Registry> find_registries(Furnishings& inside);

/// Those that the project's own files name. The user has not chosen them.
std::vector<network::Registry> registries_of_project(const std::filesystem::path& root);

}  // namespace tenon::sandbox
