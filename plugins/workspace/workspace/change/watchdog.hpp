// A copy of this process that acts only if this one is killed.
#pragma once

#include <functional>

#include "tenon/support/file.hpp"

namespace tenon::workspace {

class Watchdog {
 public:
  /// `aftermath` runs in a fork, so it must take no mutex. The fork holds the descriptor `kept` until then.
  /// Where no process can be started, there is no watchdog.
  Watchdog(int kept, const std::function<void()>& aftermath);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  pid_t child_ = -1;
  Descriptor lifeline_;
};

}  // namespace tenon::workspace
