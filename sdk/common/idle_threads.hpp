// Where the threads of a pool wait for work.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

namespace tenon {

/// The last to come is the first to be woken. A condition variable wakes its waiters in turn, so a trickle of
/// work would keep every thread of a past burst alive. The pool's own mutex guards this.
class IdleThreads {
 public:
  static constexpr std::chrono::seconds patience{10};

  /// False where `ready` has not come true within the patience. The thread should end then.
  template <class Ready>
  bool wait(std::unique_lock<std::mutex>& lock, Ready ready) {
    const auto until = std::chrono::steady_clock::now() + patience;
    while (!ready()) {
      const auto own = sleepers_.emplace_back(std::make_shared<Sleeper>());
      if (own->bell.wait_until(lock, until, [&] { return own->woken; })) continue;
      std::erase(sleepers_, own);
      return ready();
    }
    return true;
  }

  /// It releases the lock first, so that the thread does not wake only to wait for that.
  void wake_one(std::unique_lock<std::mutex> lock) {
    if (sleepers_.empty()) return;
    const auto last = std::move(sleepers_.back());
    sleepers_.pop_back();
    last->woken = true;
    lock.unlock();
    last->bell.notify_one();
  }

  void wake_all() {
    for (const auto& sleeper : sleepers_) {
      sleeper->woken = true;
      sleeper->bell.notify_one();
    }
    sleepers_.clear();
  }

 private:
  struct Sleeper {
    std::condition_variable bell;
    bool woken = false;
  };

  std::vector<std::shared_ptr<Sleeper>> sleepers_;
};

}  // namespace tenon
