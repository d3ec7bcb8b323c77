// Commands that run other commands.
#pragma once

#include <limits>

#include "shell/syntax.hpp"

namespace tenon::policy {

/// One command that a command line runs, directly or through a wrapper such as `env` or `bash -c`.
struct Step {
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

  Words words;
  std::size_t wrapper = none;  ///< The number of the step that runs it, which is always lower than its own.
  std::size_t place = 0;       ///< Where it starts among that step's words.
  bool respelt = false;        ///< It is the wrapper itself in another spelling, so it needs no allowing.
};

struct Plan {
  std::vector<Step> steps;
  std::vector<Hazard> hazards;
};

Plan plan_of(std::string_view command_line);

/// `git` for `/usr/bin/git`.
std::string_view program_name(std::string_view path);

}  // namespace tenon::policy
