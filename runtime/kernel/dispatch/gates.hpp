// Keeps calls into an instance serial. Re-entry follows the chain of calls, not the thread.
#pragma once

#include "kernel/dispatch/call_state.hpp"

namespace tenon::runtime {

class Gates {
 public:
  /// Waits until the instance is free, or held by a call above this one. Fails when the call is
  /// cancelled (unless `patient`), when the instance is shut down, and where waiting would deadlock.
  Result<> enter(Running& instance, const CallState& call, bool patient = false);
  void leave(Running& instance, const CallState& call);

  /// Waits for the instance's handlers to return, and lets no more in. Returns false at `until`.
  bool close(Running& instance, Clock::time_point until);

 private:
  struct Waiter {
    const CallState* call;
    const Running* instance;
  };

  bool would_deadlock(const Waiter& waiter) const;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<const Waiter*> waiters_;
};

}  // namespace tenon::runtime
