// Runs the command hooks of one event, and reads their answers.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/command_hooks.hpp"

namespace tenon::hooks {

struct Answer {
  std::string module;
  /// For the model.
  std::string context;
  /// Why it refuses, or objects.
  std::optional<std::string> objection;
  std::optional<std::string> question;
  /// It could not be run to its end.
  std::optional<Error> failure;
};

/// `facts` are the event's own members of their input. `subjects` are the names that a matcher is tried on.
Result<std::vector<Answer>> run_hooks(const Call& call, Event event, Json facts,
                                      const std::vector<std::string_view>& subjects = {});

}  // namespace tenon::hooks
