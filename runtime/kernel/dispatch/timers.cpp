#include "kernel/dispatch/timers.hpp"

namespace tenon::runtime {

void Timers::add(Key key, std::function<void()> action) {
  const std::scoped_lock lock(mutex_);
  actions_.emplace(key, std::move(action));
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  changed_.notify_one();
}

void Timers::remove(Key key) {
  const std::scoped_lock lock(mutex_);
  actions_.erase(key);
}

void Timers::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !actions_.empty(); }) && !stop.stop_requested()) {
    const auto due = actions_.begin()->first.first;
    if (Clock::now() < due) {
      changed_.wait_until(lock, stop, due,
                          [&] { return !actions_.empty() && actions_.begin()->first.first < due; });
      continue;
    }
    auto action = std::move(actions_.extract(actions_.begin()).mapped());
    lock.unlock();
    std::exchange(action, nullptr)();
    lock.lock();
  }
}

}  // namespace tenon::runtime
