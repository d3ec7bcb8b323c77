// Where one host finds and keeps things.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tenon/error.hpp"

namespace tenon::runtime {

/// A variable's value, or "" where it is not set.
using Environment = std::function<std::string(const char* name)>;

struct Places {
  std::filesystem::path start;
  std::filesystem::path root;
  /// The search for the project and its settings never rises to these.
  std::vector<std::filesystem::path> ceilings;

  std::filesystem::path prefix;  ///< Holds bin/, lib/ and share/.
  std::filesystem::path settings;
  std::filesystem::path state;
  std::filesystem::path cache;
  std::filesystem::path data;
  /// In order of precedence: TENON_MODULE_PATH, the user's installed modules, the shipped ones.
  std::vector<std::filesystem::path> module_folders;

  static Result<Places> find(const std::filesystem::path& start, const std::filesystem::path& prefix,
                             const Environment& environment);

  /// The start folder, then each above it that a search may look at.
  std::vector<std::filesystem::path> upward() const;
};

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace tenon::runtime
