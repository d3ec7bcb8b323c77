// While this lives, Ctrl-C cancels one nested call instead of the whole verb.
#pragma once

#include <atomic>
#include <csignal>
#include <thread>

#include "tenon/call.hpp"
#include "tenon/support/process.hpp"

namespace tenon::runs {

/// Signals belong to the process, so there is one at a time, and only for the verb that owns the terminal.
class Interruptions {
 public:
  explicit Interruptions(Call& call);
  Interruptions(const Interruptions&) = delete;
  Interruptions& operator=(const Interruptions&) = delete;
  ~Interruptions();

  /// The call that Ctrl-C cancels from now on, or 0.
  void aim_at(tenon_call nested);
  /// Raised by a Ctrl-C since then, and when the verb is cancelled.
  const Wakeup& happened() const { return happened_; }

 private:
  struct sigaction old_{};
  Wakeup signalled_;
  Wakeup happened_;
  std::atomic<tenon_call> target_ = 0;
  CancelWatch watch_;
  std::jthread relay_;
};

}  // namespace tenon::runs
