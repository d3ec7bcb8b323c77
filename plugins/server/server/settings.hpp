// The setting `server`.
#pragma once

#include <chrono>

#include "tenon/codec.hpp"

namespace tenon::server {

using Clock = std::chrono::steady_clock;

inline Clock::duration span_of(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

struct Limits {
  std::uint64_t body_bytes = 8 << 20;
  std::uint32_t header_bytes = 16 << 10;
  double idle_seconds = 60;
  std::uint32_t connections = 10'000;
  double requests_per_second = 1000;
  std::uint64_t burst = 10'000;
  std::uint32_t handlers = 256;
  double drain_seconds = 20;

  static constexpr auto fields = tenon::fields(
      field("bodyBytes", &Limits::body_bytes).defaulted(),
      field("headerBytes", &Limits::header_bytes).defaulted(),
      field("idleSeconds", &Limits::idle_seconds).defaulted(),
      field("connections", &Limits::connections).defaulted(),
      field("requestsPerSecond", &Limits::requests_per_second).defaulted(),
      field("burst", &Limits::burst).defaulted(), field("handlers", &Limits::handlers).defaulted(),
      field("drainSeconds", &Limits::drain_seconds).defaulted());
};

struct Settings {
  std::string listen = "127.0.0.1:7420";
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> allowed_origins;
  Limits limits;

  static constexpr auto fields =
      tenon::fields(field("listen", &Settings::listen).defaulted(),
                    field("allowedHosts", &Settings::allowed_hosts).defaulted(),
                    field("allowedOrigins", &Settings::allowed_origins).defaulted(),
                    field("limits", &Settings::limits).defaulted());
};

}  // namespace tenon::server
