// The settings files that apply, weakest first: the user's, those around the project, the project's, and one
// named by --config.
#pragma once

#include <optional>
#include <vector>

#include "kernel/settings/places.hpp"
#include "kernel/settings/trust.hpp"
#include "root/file_names.hpp"
#include "schema/json_file.hpp"

namespace tenon::runtime {

/// An `outer` file lies above the project's nearest one. Only its rules apply.
enum class Scope : std::uint8_t { user, outer, project, named };
constexpr auto names_of(Scope /*any*/) {
  return std::array{"user", "outer", "project", "named"};
}

struct Layer {
  std::filesystem::path file;
  Scope scope = Scope::user;
  Trust trust = Trust::given;
  std::string text;
  Json values;
  JsonLines lines;

  bool trusted() const { return trust == Trust::given; }
  /// "FILE:LINE".
  std::string place_of(const std::string& pointer) const {
    return concat(file.native(), ':', lines.line_of(pointer));
  }
};

Result<std::vector<Layer>> read_layers(const Places& places,
                                       const std::optional<std::filesystem::path>& named);

}  // namespace tenon::runtime
