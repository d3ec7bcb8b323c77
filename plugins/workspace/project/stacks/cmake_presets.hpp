// Choosing among the presets of CMakePresets.json.
#pragma once

#include <optional>
#include <string>

#include "site.hpp"

namespace tenon::project {

/// A configure preset with the build and test presets that go with it. Each is "" where there is none.
struct PresetChain {
  std::string configure;
  std::string build;
  std::string test;
  /// Relative to the root; "" where the preset sets none.
  std::string binary_folder;
};

/// The first visible configure preset that works on Linux; one with a test preset goes before the rest.
std::optional<PresetChain> choose_presets(Site& site);

}  // namespace tenon::project
