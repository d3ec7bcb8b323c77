// Where one host finds and keeps things.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "kernel/catalog/module_folder.hpp"
#include "tenon/error.hpp"

namespace tenon::runtime {

/// A variable's value, or "" where it is not set.
using Environment = std::function<std::string(const char* name)>;

struct Places {
  std::filesystem::path start;
  std::filesystem::path root;
  std::filesystem::path home;
  /// The search for the project and its settings never rises to these.
  std::vector<std::filesystem::path> ceilings;

  std::filesystem::path prefix;  ///< Holds bin/, lib/ and share/.
  std::filesystem::path settings;
  std::filesystem::path state;
  std::filesystem::path cache;
  std::filesystem::path data;
  /// In order of precedence: TENON_MODULE_PATH, the user's own modules, the project's bundles, the user's
  /// bundles, the shipped modules, the project's.
  std::vector<ModuleFolder> module_folders;

  static Result<Places> find(const std::filesystem::path& start, const std::filesystem::path& prefix,
                             const Environment& environment);

  std::array<std::filesystem::path, 4> own_folders() const { return {settings, state, cache, data}; }

  /// The start folder, then each above it that a search may look at.
  std::vector<std::filesystem::path> upward() const;
};

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace tenon::runtime
