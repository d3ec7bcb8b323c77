// Linux may queue a new thread behind its parent, and take longer to move it than work of a few milliseconds
// lasts, although other cores are idle.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <functional>
#include <optional>
#include <thread>

namespace tenon {

/// Those that this thread may use, if there are any beside `core`.
inline std::optional<cpu_set_t> cores_but(int core) {
  cpu_set_t others{};
  if (core < 0 || ::sched_getaffinity(0, sizeof others, &others) != 0) return std::nullopt;
  CPU_CLR(core, &others);
  return CPU_COUNT(&others) > 0 ? std::optional(others) : std::nullopt;
}

/// For a thread that runs already. It may come back later.
inline void leave_core(int core) {
  cpu_set_t usual{};
  const auto others = cores_but(core);
  if (others && ::sched_getaffinity(0, sizeof usual, &usual) == 0 &&
      ::sched_setaffinity(0, sizeof *others, &*others) == 0)
    ::sched_setaffinity(0, sizeof usual, &usual);
}

/// It starts on another core. Where there is none, or no thread to be had, `work` does not run.
class SideThread {
 public:
  explicit SideThread(std::function<void()> work) : work_(std::move(work)) {
    const auto others = cores_but(::sched_getcpu());
    pthread_attr_t attributes{};
    if (!others || ::pthread_attr_init(&attributes) != 0) return;
    ::pthread_attr_setaffinity_np(&attributes, sizeof *others, &*others);
    // Detached, since a short command exits without destroying its host.
    ::pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    const auto run = [](void* self) -> void* {
      static_cast<SideThread*>(self)->work_();
      static_cast<SideThread*>(self)->finished_ = true;
      return nullptr;
    };
    pthread_t thread{};
    started_ = ::pthread_create(&thread, &attributes, run, this) == 0;
    ::pthread_attr_destroy(&attributes);
  }
  SideThread(const SideThread&) = delete;
  SideThread& operator=(const SideThread&) = delete;
  ~SideThread() {
    while (started_ && !finished_) std::this_thread::yield();
  }

 private:
  std::function<void()> work_;
  std::atomic<bool> finished_ = false;
  bool started_ = false;
};

}  // namespace tenon
