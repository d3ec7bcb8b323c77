// Follows a run for a verb: shows its events, and puts its questions to the person at the terminal.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/agent.hpp"
#include "tenon/support/process.hpp"

namespace tenon::runs {

/// What the user typed during a run, and the run did not take.
struct Typed {
  std::vector<std::string> lines;
  std::string unfinished;
};

struct Attendance {
  bool brief = false;
  /// Gets what Link::cancel() takes.
  std::function<void(tenon_call)> on_start{};
  /// Ends a wait for the person, beside a cancellation of the verb.
  const Wakeup* interruption = nullptr;
  /// With it, the lines that the user types steer the run.
  Typed* typed = nullptr;
};

Result<agent::Outcome> attend(Call& call, std::string_view service, Json input, const Attendance& how = {});

/// The same for a verb that is one run: any status but `completed` makes it exit with 1.
Result<agent::Outcome> attend_whole(Call& call, std::string_view service, Json input);

/// `tenon`, with the flags that chose this host's project and settings.
std::string same_command(const Instance& instance);

}  // namespace tenon::runs
