// How a worker ended, as its supervisor tells the host.
#pragma once

#include <cstdint>

namespace tenon::runtime {

struct Ending {
  enum Cause : std::uint64_t {
    unknown,
    asked,   ///< The host closed the lifeline.
    exit,    ///< The number is the status.
    signal,  ///< The number is the signal.
    memory,  ///< The number is the limit in MiB.
    tasks,   ///< The number is the limit.
    busy,    ///< The number is the limit in seconds.
    disk,
  };
  Cause cause = unknown;
  std::uint64_t number = 0;
};

}  // namespace tenon::runtime
