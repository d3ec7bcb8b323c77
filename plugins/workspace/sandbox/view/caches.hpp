// What package managers download lasts for the project. It lies in Tenon's cache folder, so that nothing
// which an agent downloads or alters can reach the user's own caches.
#pragma once

#include <string>
#include <vector>

#include "tenon/instance.hpp"

namespace tenon::sandbox {

struct Cache {
  /// Inside, where the tool expects it.
  std::string path;
  std::string source;
};

/// Those of the toolchains whose files are at the project's root or one folder below. Their folders exist.
std::vector<Cache> project_caches(const Instance& instance, const std::string& home);

}  // namespace tenon::sandbox
