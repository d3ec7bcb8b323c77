// From a folder and settings to a profile.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "folder.hpp"
#include "tenon/contracts/project.hpp"

namespace tenon::project {

/// The `project` key of the settings.
struct Settings {
  std::string package_manager = "auto";
  std::optional<std::vector<std::string>> validation_commands;
  std::size_t max_validation_commands = 2;
  /// The user gave that number, so it caps the whole project and not each part.
  bool sets_max_validation_commands = false;

  static constexpr auto fields =
      tenon::fields(field("packageManager", &Settings::package_manager).defaulted(),
                    field("validationCommands", &Settings::validation_commands),
                    field("maxValidationCommands", &Settings::max_validation_commands).defaulted());
};

/// `contributed` is what other modules' detectors found; it ranks after the built-in findings.
Profile discover(Folder root, const Settings& settings, const std::vector<Detection>& contributed = {});

/// The lines "Project profile: ..." and "Validation commands: ...".
std::string summary(const Profile& found);

}  // namespace tenon::project
