#include "kernel/dispatch/threads.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace tenon::runtime {

struct Threads::Shared {
  std::mutex mutex;
  std::condition_variable handed_over;
  std::condition_variable work_ended;
  std::function<void()> for_spare;
  bool has_spare = false;
  bool closed = false;
  int working = 0;

  void serve(std::function<void()> work) {
    while (work) {
      std::exchange(work, nullptr)();
      std::unique_lock lock(mutex);
      if (--working == 0) work_ended.notify_all();
      if (std::exchange(has_spare, true)) return;
      handed_over.wait(lock, [this] { return for_spare || closed; });
      has_spare = false;
      work = std::exchange(for_spare, nullptr);
    }
  }
};

Threads::Threads() : shared_(std::make_shared<Shared>()) {}

Threads::~Threads() {
  const std::scoped_lock lock(shared_->mutex);
  shared_->closed = true;
  shared_->handed_over.notify_one();
}

void Threads::run(std::function<void()> work) {
  std::unique_lock lock(shared_->mutex);
  if (shared_->has_spare && !shared_->for_spare) {
    shared_->for_spare = std::move(work);
  } else {
    std::thread(&Shared::serve, shared_, std::move(work)).detach();
  }
  ++shared_->working;
  lock.unlock();
  shared_->handed_over.notify_one();
}

bool Threads::wait_until(std::chrono::steady_clock::time_point until) {
  std::unique_lock lock(shared_->mutex);
  return shared_->work_ended.wait_until(lock, until, [this] { return shared_->working == 0; });
}

}  // namespace tenon::runtime
