#include "road/pool.hpp"

namespace tenon::server {
namespace {

/// A job that has run this long is taken to be waiting for something.
constexpr std::chrono::milliseconds stall_time{3};

}  // namespace

Pool::~Pool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    waiting_.wake_all();
  }
  needs_supervision_.notify_one();
  supervisor_.join();
}

void Pool::post(std::function<void()> job) {
  std::unique_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  const bool alarm = jobs_.size() > idle_ && !std::exchange(supervising_, true);
  waiting_.wake_one(std::move(lock));
  if (alarm) needs_supervision_.notify_one();
}

void Pool::work(std::list<Hand>::iterator self) {
  std::unique_lock lock(mutex_);
  while (waiting_.wait(lock, [this] { return closing_ || !jobs_.empty(); }) && !jobs_.empty()) {
    auto job = std::move(jobs_.front());
    jobs_.pop_front();
    --idle_;
    self->busy_since = Clock::now();
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    self->busy_since.reset();
    ++idle_;
  }
  --idle_;
  retired_.splice(retired_.end(), hands_, self);
  needs_supervision_.notify_one();
}

void Pool::hire() {
  const auto stalled = Clock::now() - stall_time;
  auto moving = static_cast<std::size_t>(std::ranges::count_if(
      hands_, [&](const Hand& hand) { return !hand.busy_since || *hand.busy_since > stalled; }));
  for (; moving < cores_ && jobs_.size() > idle_ && hands_.size() < most_threads_; ++moving, ++idle_) {
    const auto hand = hands_.emplace(hands_.end());
    try {
      hand->thread = std::jthread([this, hand] { work(hand); });
    } catch (const std::system_error&) {
      // The system has no thread to give now. The jobs wait for the next round.
      hands_.erase(hand);
      return;
    }
  }
}

void Pool::supervise() {
  std::unique_lock lock(mutex_);
  while (!closing_ || !jobs_.empty() || !hands_.empty()) {
    retired_.clear();
    hire();
    supervising_ = jobs_.size() > idle_;
    if (supervising_) {
      needs_supervision_.wait_for(lock, stall_time / 2);
    } else {
      needs_supervision_.wait(lock);
    }
  }
}

}  // namespace tenon::server
