// What the detectors have found so far, and their one way to read a manifest.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "folder.hpp"
#include "tenon/json.hpp"

namespace tenon::project {

struct Survey {
  Folder root;
  /// The one from the settings, else the first that a detector settles on.
  std::string package_manager;
  std::vector<std::string> stacks;
  /// Best first. Steps that depend on one another are one command.
  std::vector<std::string> commands;
  std::vector<std::string> evidence;

  /// Records "FILE: FACT" on one line.
  void note(std::string_view file, std::string_view fact);
  /// Adds a stack, with the file that shows it as evidence.
  void found(std::string_view stack, std::string_view file, std::string_view fact);
  void propose(std::string command);

  /// A file that is absent gives nothing; so does one that cannot be used, which also leaves evidence.
  /// `file` is relative to the root.
  std::optional<std::string> text(std::string_view file);
  /// Null unless `file` holds a JSON object.
  Json json(std::string_view file);
  /// Null unless `file` holds TOML.
  Json toml(std::string_view file);
};

/// `text` without control characters. A repository's names must not start a line or steer a terminal.
std::string one_line(std::string text);

}  // namespace tenon::project
