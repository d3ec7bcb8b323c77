// A folder whose subfolders hold modules.
#pragma once

#include <cstdint>
#include <filesystem>

namespace tenon::runtime {

/// How a module came to be there, which decides how far it is trusted.
enum class Provenance : std::uint8_t { named, installed, shipped, project };

/// Whose choice a module is, from the strongest claim on a contested name to the weakest. Of a project around
/// this one, only the guards apply.
enum class Owner : std::uint8_t { user, outer_project, project };

struct ModuleFolder {
  std::filesystem::path path;
  Provenance provenance = Provenance::named;
  /// An installer replaces it whole, and never changes a module in it.
  bool sealed = false;
  Owner owner = Owner::user;
  /// Set where it holds what Tenon has built of the scripts in that folder, under the same names.
  std::filesystem::path sources{};
};

}  // namespace tenon::runtime
