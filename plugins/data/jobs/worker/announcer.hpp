// Tells whoever shows the queue of a worker's changes to it.
//
// A notice in each job's own transaction would make PostgreSQL commit them one at a time. So the changes of a
// quarter of a second share one.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "tables.hpp"

namespace tenon::jobs {

class Announcer {
 public:
  /// Its calls are the module's own, so the last one passes also after the worker's has been cancelled.
  explicit Announcer(const Instance& instance)
      : thread_([this, &instance](const std::stop_token& stop) { announce(stop, instance); }) {}

  /// After the change has been committed.
  void note_change() {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(has_news_, true)) changed_.notify_one();
  }

 private:
  void announce(const std::stop_token& stop, const Instance& instance) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return has_news_; })) {
      has_news_ = false;
      lock.unlock();
      const bool sent =
          instance.use(db::execute, {.durable = false, .notices = {change_notice()}}).has_value();
      lock.lock();
      has_news_ = has_news_ || (!sent && !stop.stop_requested());
      changed_.wait_for(lock, stop, std::chrono::milliseconds(250), [] { return false; });
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool has_news_ = false;
  std::jthread thread_;
};

}  // namespace tenon::jobs
