// Tells when so many threads call at once that the gate keeps a core busy, as in an install or a parallel
// build. Any thread may use it.
#pragma once

#include <sched.h>

#include <atomic>
#include <mutex>

#include "tenon/support/process.hpp"

namespace tenon::workspace {

class Crowd {
 public:
  void note(std::uint32_t caller) {
    if (last_caller_.exchange(caller) != caller) ++turns_;
  }

  /// For one thread alone.
  bool is_dense() {
    if (!window_.passed()) return dense_;
    window_ = Deadline(window);
    return dense_ = turns_.exchange(0) >= least_turns;
  }

 private:
  static constexpr std::chrono::milliseconds window{10};
  static constexpr unsigned least_turns = 64;

  std::atomic<std::uint32_t> last_caller_ = 0;
  std::atomic<unsigned> turns_ = 0;
  Deadline window_{window};
  bool dense_ = false;
};

/// A call wakes the gate on its caller's core, which would soon bring both threads to one. So each keeps to
/// every other core while they serve together.
class Cores {
 public:
  Cores() { ::sched_getaffinity(0, sizeof all_, &all_); }

  bool are_several() const { return CPU_COUNT(&all_) > 1; }
  /// These two bind the calling thread.
  void take_all() const { ::sched_setaffinity(0, sizeof all_, &all_); }
  void take_half(bool with_first) const {
    cpu_set_t half{};
    for (int core = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &all_) && std::exchange(with_first, !with_first)) CPU_SET(core, &half);
    }
    ::sched_setaffinity(0, sizeof half, &half);
  }

 private:
  cpu_set_t all_{};
};

/// For a lock that is held for less time than it takes to sleep and be woken.
inline std::unique_lock<std::mutex> lock_eagerly(std::mutex& mutex) {
  constexpr std::chrono::microseconds patience{100};
  std::unique_lock held(mutex, std::try_to_lock);
  if (held) return held;
  for (const auto end = std::chrono::steady_clock::now() + patience; !held.try_lock();) {
    if (std::chrono::steady_clock::now() > end) return std::unique_lock(mutex);
  }
  return held;
}

}  // namespace tenon::workspace
