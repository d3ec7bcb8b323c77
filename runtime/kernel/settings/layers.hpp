// The settings files that apply, weakest first: other agents' in the project, the user's, those around the
// project, the project's, and one named by --config.
#pragma once

#include <optional>
#include <vector>

#include "kernel/settings/places.hpp"
#include "kernel/settings/trust.hpp"
#include "root/file_names.hpp"
#include "schema/json_file.hpp"

namespace tenon::runtime {

/// An `outer` file lies above the project's nearest one. Only its rules apply. A `foreign` one is another
/// agent's.
enum class Scope : std::uint8_t { user, outer, project, named, foreign };
constexpr auto names_of(Scope /*any*/) {
  return std::array{"user", "outer", "project", "named", "other agent's"};
}

struct Layer {
  std::filesystem::path file;
  Scope scope = Scope::user;
  Trust trust = Trust::given;
  std::string text;
  Json values;
  JsonLines lines;
  std::vector<std::string> left_out{};
  bool is_broken = false;

  bool trusted() const { return trust == Trust::given; }
  /// "FILE:LINE".
  std::string place_of(const std::string& pointer) const {
    return concat(file.native(), ':', lines.line_of(pointer));
  }
};

Result<std::vector<Layer>> read_layers(const Places& places,
                                       const std::optional<std::filesystem::path>& named);

/// Reads the files again, and names those whose layers now differ.
Result<std::vector<std::string>> files_changed_since(const std::vector<Layer>& read, const Places& places);

}  // namespace tenon::runtime
