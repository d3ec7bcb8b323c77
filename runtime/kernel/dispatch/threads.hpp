// Threads for work that may never return, such as a hook. Nobody joins them.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace tenon::runtime {

class Threads {
 public:
  Threads();
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();

  /// It starts at once. One thread is kept for the next work, since making one costs more than most hooks.
  void run(std::function<void()> work);
  /// Whether all work has ended by then.
  bool wait_until(std::chrono::steady_clock::time_point until);

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace tenon::runtime
