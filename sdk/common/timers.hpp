// Runs actions at set times, on one thread that starts with the first of them.
#pragma once

#include <map>
#include <thread>

#include "kernel/dispatch/call_state.hpp"

namespace tenon::runtime {

class Timers {
 public:
  /// The call's id tells apart two actions for one time.
  using Key = std::pair<Clock::time_point, tenon_call>;

  void add(Key key, std::function<void()> action);
  void remove(Key key);

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Key, std::function<void()>> actions_;
  std::jthread thread_;
};

}  // namespace tenon::runtime
