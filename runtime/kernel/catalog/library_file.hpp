// What can be told of a module's library without loading it.
#pragma once

#include "kernel/catalog/index.hpp"

namespace tenon::runtime {

std::string library_path(const Installed& installed);

/// The loader reports another architecture's library as absent, and dies of SIGBUS on a cut one.
Result<> check_library_file(const std::string& path);

}  // namespace tenon::runtime
