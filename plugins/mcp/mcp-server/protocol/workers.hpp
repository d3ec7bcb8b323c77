// Threads for requests, which may block for as long as a person takes to answer.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "common/idle_threads.hpp"

namespace tenon::mcp {

/// It starts a thread only where none is free.
class Workers {
 public:
  static constexpr std::size_t most_threads = 256;

  Workers() = default;
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// Waits for all that was posted.
  ~Workers() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    waiting_.wake_all();
    done_.wait(lock, [this] { return threads_.empty(); });
  }

  void post(std::function<void()> task) {
    std::unique_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    if (tasks_.size() > threads_.size() - busy_ && threads_.size() < most_threads) {
      std::list<std::jthread> fresh(1);
      fresh.front() = std::jthread([this, self = fresh.begin()] { work(self); });
      threads_.splice(threads_.end(), fresh);
    }
    waiting_.wake_one(std::move(lock));
  }

  /// Whether one more task would start at once.
  bool has_room() {
    const std::scoped_lock lock(mutex_);
    return busy_ + tasks_.size() < most_threads;
  }

  /// Returns early at `stop`.
  void wait_until_idle(const std::stop_token& stop, std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    done_.wait_for(lock, stop, patience, [this] { return busy_ == 0 && tasks_.empty(); });
  }

 private:
  void work(std::list<std::jthread>::iterator self) {
    std::jthread ended_before;
    std::unique_lock lock(mutex_);
    while (waiting_.wait(lock, [this] { return closing_ || !tasks_.empty(); }) && !tasks_.empty()) {
      auto task = std::move(tasks_.front());
      tasks_.pop_front();
      ++busy_;
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
      if (--busy_ == 0) done_.notify_all();
    }
    ended_before = std::exchange(last_ended_, std::move(*self));
    threads_.erase(self);
    done_.notify_all();
  }

  std::mutex mutex_;
  IdleThreads waiting_;
  std::condition_variable_any done_;
  std::deque<std::function<void()>> tasks_;
  std::size_t busy_ = 0;
  bool closing_ = false;
  std::list<std::jthread> threads_;
  /// A thread cannot join itself, so the next to end does.
  std::jthread last_ended_;
};

}  // namespace tenon::mcp
