// Sandboxes whose commands have all ended, and whose namespaces the kernel is still taking down.
#pragma once

#include <mutex>
#include <vector>

#include "tenon/support/process.hpp"

namespace tenon::sandbox {

/// No call waits for that. Each is reaped when the next one leaves, or at shutdown.
class Departures {
 public:
  void add(Process bubblewrap) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(leaving_, [](const Process& process) {
      pollfd ended{process.descriptor(), POLLIN};
      return ::poll(&ended, 1, 0) == 1;
    });
    leaving_.push_back(std::move(bubblewrap));
  }

 private:
  std::mutex mutex_;
  std::vector<Process> leaving_;
};

}  // namespace tenon::sandbox
