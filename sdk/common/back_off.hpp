// The waits between attempts at something that failed.
#pragma once

#include <sys/random.h>

#include "tenon/call.hpp"
#include "tenon/support/process.hpp"

namespace tenon {

struct BackOff {
  double first_seconds = 0;
  double longest_seconds = 0;
  /// Each wait is shortened by up to this part, at random, so that those who failed together do not come
  /// back together.
  double jitter = 0;
  double factor = 2;

  /// `failures` counts from 1.
  std::chrono::milliseconds after(std::int64_t failures) const {
    double seconds = first_seconds;
    for (; failures > 1 && seconds > 0 && seconds < longest_seconds; --failures) seconds *= factor;
    std::uint16_t random = 0;
    if (jitter > 0) std::ignore = ::getrandom(&random, sizeof random, 0);
    return std::chrono::round<std::chrono::milliseconds>(
        std::chrono::duration<double>(std::min(seconds, longest_seconds) * (1 - (jitter * random / 65536))));
  }
};

/// It fails as soon as the call is cancelled.
inline Result<> sleep_in(Call& call, std::chrono::milliseconds time) {
  const Wakeup cancelled;
  const auto watch = call.on_cancel([&] { cancelled.raise(); });
  std::array<pollfd, 1> watched{{{cancelled.descriptor(), POLLIN}}};
  wait_for_any(watched, Deadline(time));
  return call.proceed();
}

}  // namespace tenon
