// Runs actions at set times, on one thread that starts with the first of them.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

namespace tenon {

class Timers {
 public:
  using Clock = std::chrono::steady_clock;
  /// The number tells apart two actions for one time.
  using Key = std::pair<Clock::time_point, std::uint64_t>;

  void add(Key key, std::function<void()> action) {
    const std::scoped_lock lock(mutex_);
    actions_.emplace(key, std::move(action));
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
    changed_.notify_one();
  }

  void remove(Key key) {
    const std::scoped_lock lock(mutex_);
    actions_.erase(key);
  }

 private:
  void run(const std::stop_token& stop) {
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

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Key, std::function<void()>> actions_;
  std::jthread thread_;
};

}  // namespace tenon
