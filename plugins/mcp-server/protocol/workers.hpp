// Threads for requests, which may block for as long as a person takes to answer.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tenon::mcp {

/// It starts a thread only where none is free. Its destructor waits for all that was posted.
class Workers {
 public:
  static constexpr std::size_t most_threads = 256;

  void post(std::function<void()> task) {
    std::unique_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    if (tasks_.size() > threads_.size() - busy_ && threads_.size() < most_threads)
      threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    lock.unlock();
    posted_.notify_one();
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
  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (posted_.wait(lock, stop, [this] { return !tasks_.empty(); })) {
      auto task = std::move(tasks_.front());
      tasks_.pop_front();
      ++busy_;
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
      if (--busy_ == 0) done_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::condition_variable_any done_;
  std::deque<std::function<void()>> tasks_;
  std::size_t busy_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace tenon::mcp
