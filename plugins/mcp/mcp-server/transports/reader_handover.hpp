// Lets the thread that reads requests serve them too. Another takes over the reading only once a request has
// taken a while, since waking a thread for each one costs a quick request a third of its time.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace tenon::mcp {

class ReaderHandover {
 public:
  /// `take_over` has another thread read on.
  explicit ReaderHandover(std::function<void()> take_over) : take_over_(std::move(take_over)) {}

  /// Whether this thread is still the reader afterwards.
  bool serve(const std::function<void()>& request) {
    std::unique_lock lock(mutex_);
    const auto own = serving_ = ++served_;
    const bool wakes = std::exchange(asleep_, false);
    lock.unlock();
    if (wakes) woken_.notify_one();
    request();
    lock.lock();
    if (serving_ != own) return false;
    serving_ = 0;
    return true;
  }

 private:
  void watch(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds patience{3};
    std::unique_lock lock(mutex_);
    while (woken_.wait(lock, stop, [this] { return !asleep_; }) && !stop.stop_requested()) {
      const auto seen = served_;
      woken_.wait_for(lock, stop, patience, [] { return false; });
      if (served_ != seen) continue;
      asleep_ = true;
      if (std::exchange(serving_, 0) != 0) take_over_();
    }
  }

  const std::function<void()> take_over_;
  std::mutex mutex_;
  std::condition_variable_any woken_;
  std::uint64_t served_ = 0;
  /// The number of the request that the reader is busy with, or 0.
  std::uint64_t serving_ = 0;
  bool asleep_ = true;
  std::jthread watcher_{[this](const std::stop_token& stop) { watch(stop); }};
};

}  // namespace tenon::mcp
