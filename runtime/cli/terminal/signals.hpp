// The signals that end a command. They belong to the process, so this is the program's only global state.
#pragma once

#include <functional>

namespace tenon::runtime {

/// From now on the first SIGINT, SIGTERM or SIGHUP runs `cancel` on a thread, and the second ends the
/// process.
void watch_signals(std::function<void()> cancel);
/// That first one, or 0.
int signal_received();

/// A write to a closed pipe then fails, and does not end the process.
void survive_broken_pipes();
void die_of(int signal);

}  // namespace tenon::runtime
