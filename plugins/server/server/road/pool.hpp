// Threads for jobs that may block. It keeps about one running for each core, and adds more while those stall.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "common/idle_threads.hpp"
#include "settings.hpp"

namespace tenon::server {

class Pool {
 public:
  explicit Pool(std::size_t most_threads) : most_threads_(most_threads) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  /// Waits for all jobs.
  ~Pool();

  /// It never waits for a job.
  void post(std::function<void()> job);

 private:
  struct Hand {
    std::jthread thread;
    std::optional<Clock::time_point> busy_since;
  };

  void work(std::list<Hand>::iterator self);
  void supervise();
  void hire();

  const std::size_t most_threads_;
  const std::size_t cores_ = std::max(1U, std::thread::hardware_concurrency());
  std::mutex mutex_;
  IdleThreads waiting_;
  std::condition_variable needs_supervision_;
  std::deque<std::function<void()>> jobs_;
  std::list<Hand> hands_;
  std::list<Hand> retired_;
  std::size_t idle_ = 0;
  bool supervising_ = false;
  bool closing_ = false;
  std::jthread supervisor_{[this] { supervise(); }};
};

}  // namespace tenon::server
