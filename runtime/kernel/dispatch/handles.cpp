#include "kernel/dispatch/handles.hpp"

#include <ranges>

namespace tenon::runtime {

tenon_handle Handles::open(Running& instance, CallState& call, std::uint32_t flags, void* object,
                           void (*release)(void*, tenon_status)) {
  CallState* owner = (flags & TENON_HANDLE_FOR_CALLER) != 0 ? call.parent.get() : &call;
  const std::scoped_lock lock(mutex_);
  if (owner == nullptr || owner->let_go) return 0;
  const auto held = std::make_shared<HeldObject>(
      HeldObject{++last_, &instance, owner, object, release, (flags & TENON_HANDLE_EXCLUSIVE) != 0});
  owner->held.push_back(held);
  open_.emplace(held->number, held);
  return held->number;
}

void* Handles::resolve(const Running& instance, CallState& call, tenon_handle number, bool take) {
  const std::scoped_lock lock(mutex_);
  const auto found = open_.find(number);
  if (found == open_.end() || call.let_go) return nullptr;
  const auto held = found->second;
  if (held->instance != &instance || !call.is_within(held->owner)) return nullptr;
  if (take) {
    open_.erase(found);
  } else if (!has(call.held, held)) {
    ++held->users;
    call.held.push_back(held);
  }
  return held->object;
}

bool Handles::any_exclusive(const CallState& call) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      open_, [&](const auto& it) { return it.second->exclusive && call.is_within(it.second->owner); });
}

void Handles::let_go(CallState& call, tenon_status status) {
  std::unique_lock lock(mutex_);
  call.let_go = true;
  while (!call.held.empty()) {
    const auto held = std::move(call.held.back());
    call.held.pop_back();
    if (held->owner == &call) {
      held->status = status;
      held->owner = nullptr;
    }
    if (--held->users > 0 || !open_.contains(held->number)) continue;
    lock.unlock();
    // Where waiting would deadlock, the instance's running handler is blocked, so it is safe to go on.
    const auto entered = gates_.enter(*held->instance, call, true);
    lock.lock();
    const bool ours = (entered || entered.error().code == Code::conflict) && open_.erase(held->number) == 1;
    lock.unlock();
    if (ours && held->release != nullptr) held->release(held->object, held->status);
    if (entered) gates_.leave(*held->instance, call);
    lock.lock();
  }
}

void Handles::release_all(const Running& instance) {
  std::vector<std::shared_ptr<HeldObject>> left;
  std::unique_lock lock(mutex_);
  for (const auto& [number, held] : open_ | std::views::reverse) {
    if (held->instance == &instance) left.push_back(held);
  }
  for (const auto& held : left) open_.erase(held->number);
  lock.unlock();
  for (const auto& held : left) {
    if (held->release != nullptr) held->release(held->object, TENON_ERROR);
  }
}

}  // namespace tenon::runtime
