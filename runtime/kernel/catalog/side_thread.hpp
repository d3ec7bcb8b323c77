// A thread for work of a few milliseconds.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <functional>
#include <thread>

namespace tenon::runtime {

/// Linux may queue a new thread behind its parent, and take longer to move it than the work lasts. So this
/// one starts on another processor. Where there is none, or no thread to be had, `work` does not run.
class SideThread {
 public:
  explicit SideThread(std::function<void()> work) : work_(std::move(work)) {
    cpu_set_t others{};
    const int own = ::sched_getcpu();
    pthread_attr_t attributes{};
    if (own < 0 || ::sched_getaffinity(0, sizeof others, &others) != 0 || CPU_COUNT(&others) < 2 ||
        ::pthread_attr_init(&attributes) != 0)
      return;
    CPU_CLR(own, &others);
    ::pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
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

}  // namespace tenon::runtime
