// What the model is told, apart from its own history.
#pragma once

#include "loop/run.hpp"

namespace tenon::agent {

/// Made once, at the start of a run.
Result<std::string> system_prompt(const Call& call, const Task& task, const std::string& instructions,
                                  const CallOptions& as_agent);

/// Records the user's words, with the side-loads beside them. `event` says where they come from.
Result<> add_users_message(Run& run, Json event, const std::string& words,
                           const std::vector<model::Part>& attachments = {});

/// Records a message of the loop's own.
Result<> add_remark(Run& run, const char* source, std::vector<model::Part> parts);

}  // namespace tenon::agent
