// From all proposals to the commands that run: none twice, the tests first, and each with its alternatives.
#pragma once

#include <cstddef>
#include <vector>

#include "survey.hpp"
#include "tenon/contracts/project.hpp"

namespace tenon::project {

struct Cap {
  std::size_t commands = 0;
  /// Else it holds for each stack of each folder, and never for tests.
  bool for_whole_project = false;
};

std::vector<CommandPlan> plan_proposals(Survey& survey, Cap cap);
/// A command from the settings runs as it is written, so it has no alternative.
CommandPlan plan_configured(const std::string& command, Survey& survey);

}  // namespace tenon::project
