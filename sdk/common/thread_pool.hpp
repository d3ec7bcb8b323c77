// Threads for jobs that may block. A thread that has had no job for ten seconds ends.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace tenon {

struct PoolRules {
  std::size_t most_threads = SIZE_MAX;
  /// About one thread runs for each core, and more are added only while those stall. Otherwise a job that
  /// finds no free thread gets a new one at once.
  bool grows_on_stalls = false;
  /// For jobs that may never return: nobody joins the threads. Otherwise the destructor waits for all jobs.
  bool detached = false;
};

class ThreadPool {
 public:
  using Clock = std::chrono::steady_clock;

  explicit ThreadPool(PoolRules rules) : state_(std::make_shared<State>(rules)) {
    if (rules.grows_on_stalls) supervisor_ = std::jthread(std::bind_front(&State::supervise, state_));
  }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  ~ThreadPool() {
    State& it = *state_;
    std::jthread last;
    std::unique_lock lock(it.mutex);
    it.closing = true;
    for (const auto& sleeper : it.sleepers) sleeper->notify_one();
    if (it.rules.detached) return;
    it.settled.wait(lock, [&] { return it.threads.empty() && it.jobs.empty(); });
    last = std::move(it.last_ended);
  }

  /// It never waits for a job.
  void post(std::function<void()> job) {
    State& it = *state_;
    std::unique_lock lock(it.mutex);
    const bool must_wait = it.jobs.size() >= it.idle;
    if (must_wait && !it.rules.grows_on_stalls && it.may_grow()) it.add_thread();
    it.jobs.push_back(std::move(job));
    const bool alarm = must_wait && it.rules.grows_on_stalls && !std::exchange(it.supervising, true);
    std::shared_ptr<Bell> sleeper;
    if (!it.sleepers.empty()) {
      sleeper = std::move(it.sleepers.back());
      it.sleepers.pop_back();
    }
    // Or a thread would wake only to wait for the lock.
    lock.unlock();
    if (sleeper) sleeper->notify_one();
    if (alarm) it.backlog.notify_one();
  }

  /// Whether one more job would get a thread without waiting for another job's end.
  bool has_room() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->unfinished() < state_->rules.most_threads;
  }

  /// Whether all jobs have ended by then. It returns early at `stop`.
  bool wait_until_idle(Clock::time_point until, const std::stop_token& stop = {}) const {
    std::unique_lock lock(state_->mutex);
    return state_->settled.wait_until(lock, stop, until, [this] { return state_->unfinished() == 0; });
  }

 private:
  using Bell = std::condition_variable;

  struct Thread {
    std::jthread handle;
    std::optional<Clock::time_point> busy_since;
  };

  /// A detached thread may outlast the pool.
  struct State : std::enable_shared_from_this<State> {
    explicit State(PoolRules given) : rules(given) {}

    bool may_grow() const { return threads.size() < rules.most_threads; }
    std::size_t unfinished() const { return threads.size() - idle + jobs.size(); }

    void add_thread() {
      std::list<Thread> fresh(1);
      fresh.front().handle = std::jthread(&State::work, shared_from_this(), fresh.begin());
      if (rules.detached) fresh.front().handle.detach();
      threads.splice(threads.end(), fresh);
      ++idle;
    }

    bool await_job(std::unique_lock<std::mutex>& lock, const std::shared_ptr<Bell>& bell) {
      const auto until = Clock::now() + std::chrono::seconds(10);
      for (bool late = false; jobs.empty() && !closing && !late; std::erase(sleepers, bell)) {
        sleepers.push_back(bell);
        late = bell->wait_until(lock, until) == std::cv_status::timeout;
      }
      return !jobs.empty();
    }

    void work(std::list<Thread>::iterator self) {
      const auto bell = std::make_shared<Bell>();
      std::jthread ended_before;
      std::unique_lock lock(mutex);
      while (await_job(lock, bell)) {
        auto job = std::move(jobs.front());
        jobs.pop_front();
        --idle;
        self->busy_since = Clock::now();
        lock.unlock();
        std::exchange(job, nullptr)();
        lock.lock();
        self->busy_since.reset();
        ++idle;
        if (unfinished() == 0) settled.notify_all();
      }
      --idle;
      ended_before = std::exchange(last_ended, std::move(self->handle));
      threads.erase(self);
      settled.notify_all();
    }

    void supervise(const std::stop_token& stop) {
      // A job that has run this long is taken to be waiting for something.
      constexpr std::chrono::milliseconds stall_time{3};
      const std::ptrdiff_t cores = std::max(1U, std::thread::hardware_concurrency());
      std::unique_lock lock(mutex);
      while (backlog.wait(lock, stop, [this] { return supervising; })) {
        const auto stalled = Clock::now() - stall_time;
        auto moving = std::ranges::count_if(
            threads, [&](const Thread& it) { return !it.busy_since || *it.busy_since > stalled; });
        try {
          for (; moving < cores && jobs.size() > idle && may_grow(); ++moving) add_thread();
        } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
          // The jobs wait for the next round.
        }
        supervising = jobs.size() > idle;
        if (supervising) backlog.wait_for(lock, stall_time / 2);
      }
    }

    const PoolRules rules;
    std::mutex mutex;
    std::condition_variable_any settled;
    std::condition_variable_any backlog;
    std::deque<std::function<void()>> jobs;
    std::list<Thread> threads;
    /// The last to come is the first to be woken. In turn, a trickle of jobs would keep every thread of a
    /// past burst alive.
    std::vector<std::shared_ptr<Bell>> sleepers;
    /// A thread cannot join itself, so the next to end does.
    std::jthread last_ended;
    std::size_t idle = 0;
    bool supervising = false;
    bool closing = false;
  };

  std::shared_ptr<State> state_;
  std::jthread supervisor_;
};

}  // namespace tenon
