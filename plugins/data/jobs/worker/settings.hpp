#pragma once

#include <chrono>

#include "tenon/fields.hpp"

namespace tenon::jobs {

using Clock = std::chrono::steady_clock;

inline std::chrono::milliseconds lasting(double seconds) {
  return std::chrono::milliseconds(static_cast<std::int64_t>(seconds * 1000));
}

/// The setting `jobs`. The manifest has the defaults.
struct Settings {
  std::size_t concurrency = 0;
  double lease_seconds = 0;
  double poll_seconds = 0;
  double drain_seconds = 0;
  double keep_days = 0;
  static constexpr auto fields = tenon::fields(
      field("concurrency", &Settings::concurrency), field("leaseSeconds", &Settings::lease_seconds),
      field("pollSeconds", &Settings::poll_seconds), field("drainSeconds", &Settings::drain_seconds),
      field("keepDays", &Settings::keep_days));
};

}  // namespace tenon::jobs
