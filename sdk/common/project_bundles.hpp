// What the host and the installer must agree on about a project's own bundles.
#pragma once

#include <array>
#include <filesystem>

#include "tenon/support/file.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon {

/// A module with a contribution of such a kind is a guard: without it, more would be allowed.
inline constexpr std::array<std::string_view, 2> guarding_kinds{"hook", "pathRule"};

/// In the project root.
inline constexpr const char* lock_file_name = "tenon.lock";
/// In the folder of a set's modules. It lists the set's bundles.
inline constexpr const char* generation_file = ".generation.json";

/// A project's set of bundles. It lies in the user's data folder, so no repository can bring one along.
struct ProjectBundles {
  std::filesystem::path folder;

  static std::filesystem::path all_in(const std::filesystem::path& data) { return data / "bundles/projects"; }
  static ProjectBundles of(const std::filesystem::path& root, const std::filesystem::path& data) {
    return {all_in(data) / concat(fnv1a(root.native()))};
  }

  /// The folder of its modules.
  std::filesystem::path link() const { return folder / "installed"; }
  /// It holds the project's root, since two roots can have one hash.
  std::filesystem::path root_file() const { return folder / "root"; }
  /// Empty where there is no set.
  std::string root() const { return read_file(root_file()).value_or(""); }
};

}  // namespace tenon
