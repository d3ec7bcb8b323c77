// Running one program of the author's toolchain, as they would at their terminal.
#pragma once

#include "common/environment.hpp"
#include "files.hpp"

namespace tenon::authoring {

struct Step {
  /// For "WHAT failed".
  std::string what;
  std::vector<std::string> arguments;
  fs::path folder;
  /// Shows the output only if it fails. Otherwise that goes to stderr as it comes.
  bool quiet = false;
  /// Where its stdout goes instead, if not -1.
  int data = -1;
  /// NAME=VALUE each, in place of the user's of those names.
  std::vector<std::string> environment{};
};

/// An error holds the first fault that the output names.
Result<> run_step(Call& call, const Step& step);

}  // namespace tenon::authoring
