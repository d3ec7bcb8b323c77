#include "common/thread_pool.hpp"

#include <atomic>
#include <latch>

#include "support/catch.hpp"

namespace {

using tenon::ThreadPool;

TEST_CASE("jobs that wait for one another all get a thread, and the pool waits for them") {
  for (const bool grows_on_stalls : {false, true}) {
    std::latch together(40);
    std::atomic<int> ended = 0;
    {
      ThreadPool pool({.grows_on_stalls = grows_on_stalls});
      for (int i = 0; i < 40; ++i) {
        pool.post([&] {
          together.arrive_and_wait();
          ++ended;
        });
      }
    }
    CHECK(ended == 40);
  }
}

TEST_CASE("a job beyond the most threads waits its turn") {
  std::latch release(1);
  std::vector<int> order;
  {
    ThreadPool pool({.most_threads = 1});
    pool.post([&] { release.wait(); });
    for (const int number : {1, 2}) pool.post([&, number] { order.push_back(number); });
    CHECK_FALSE(pool.has_room());
    release.count_down();
  }
  CHECK(order == std::vector{1, 2});
}

TEST_CASE("a detached job outlasts its pool") {
  const auto both = std::make_shared<std::latch>(2);
  {
    ThreadPool pool({.detached = true});
    pool.post([both] { both->arrive_and_wait(); });
    CHECK_FALSE(pool.wait_until_idle(ThreadPool::Clock::now()));
  }
  both->arrive_and_wait();
}

}  // namespace
