#include "kernel/dispatch/gates.hpp"

#include "kernel/boot/booter.hpp"

#include <ranges>

namespace tenon::runtime {
namespace {

/// The call that `call` must wait for, or null.
const CallState* blocker_of(const CallState& call, const Running& instance) {
  if (instance.inside.empty() || instance.module.manifest().concurrent) return nullptr;
  return call.is_within(instance.inside.back()) ? nullptr : instance.inside.back();
}

}  // namespace

bool Gates::would_deadlock(const Waiter& waiter) const {
  // A call waits for everything beneath it, and a waiter for its blocker.
  std::vector<const CallState*> blockers{blocker_of(*waiter.call, *waiter.instance)};
  for (std::size_t i = 0; i < blockers.size(); ++i) {
    if (waiter.call->is_within(blockers[i])) return true;
    for (const Waiter* other : waiters_) {
      const CallState* next =
          other->call->is_within(blockers[i]) ? blocker_of(*other->call, *other->instance) : nullptr;
      if (next != nullptr && !has(blockers, next)) blockers.push_back(next);
    }
  }
  return false;
}

Result<> Gates::enter(Running& instance, const CallState& call, bool patient) {
  std::unique_lock lock(mutex_);
  const Waiter waiter{&call, &instance};
  while (!instance.closed && blocker_of(call, instance) != nullptr) {
    if (!patient && call.should_stop()) return fail(call.why_stopped());
    if (would_deadlock(waiter)) {
      return fail(
          Code::conflict,
          concat("module '", instance.module.name, "' is busy with a call that is waiting for this one"),
          "Try again. A module that is safe for it can declare itself \"concurrent\".");
    }
    const CallState* blocker = blocker_of(call, instance);
    waiters_.push_back(&waiter);
    changed_.wait(lock, patient ? std::stop_token() : call.stop.get_token(),
                  [&] { return instance.closed || blocker_of(call, instance) != blocker; });
    std::erase(waiters_, &waiter);
  }
  if (instance.closed) return fail(shut_down(instance.module));
  instance.inside.push_back(&call);
  return {};
}

void Gates::leave(Running& instance, const CallState& call) {
  const std::scoped_lock lock(mutex_);
  instance.inside.erase(std::ranges::find(instance.inside | std::views::reverse, &call).base() - 1);
  changed_.notify_all();
}

bool Gates::close(Running& instance, Clock::time_point until) {
  std::unique_lock lock(mutex_);
  instance.closed = changed_.wait_until(lock, until, [&] { return instance.inside.empty(); });
  changed_.notify_all();
  return instance.closed;
}

}  // namespace tenon::runtime
