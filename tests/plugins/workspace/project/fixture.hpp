#pragma once

#include <map>
#include <string>
#include <vector>

#include "discovery.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace tenon::test {

using Files = std::map<std::string, std::string>;
using Strings = std::vector<std::string>;

inline project::Profile profile_of(const Files& files, const project::Settings& settings = {}) {
  const Scratch root;
  for (const auto& [name, content] : files) root.write(name, content);
  return project::discover(project::Folder(root.path()), settings);
}

/// All commands that discovery finds, with no cap to speak of.
inline Strings commands_of(const Files& files) {
  return profile_of(files, {.max_validation_commands = 100}).validation_commands;
}

inline std::string package_with(const Files& scripts) {
  return dump(Json{{"scripts", scripts}});
}

inline std::string evidence_of(const project::Profile& profile) {
  return join(profile.evidence, "\n");
}

}  // namespace tenon::test
