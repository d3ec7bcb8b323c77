// A task that starts with /NAME, where that is a module's prompt or a skill.
#pragma once

#include "tenon/call.hpp"

namespace tenon::runs {

/// What the model gets for it. It gives nothing where the line names neither.
Result<std::optional<std::string>> expand_command(const Call& call, std::string_view line);

/// The prompts and the skills, with their descriptions.
std::map<std::string, std::string> known_commands(const Call& call);

}  // namespace tenon::runs
