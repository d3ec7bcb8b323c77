// What the server counts. Any thread may use it.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "settings.hpp"

namespace tenon::server {

class Metrics {
 public:
  /// `route` is a route's name, or empty: a client's own text never becomes a label.
  void count(const std::string& route, int status, Clock::duration until_head);
  /// In Prometheus's text format.
  std::string text() const;

  std::atomic<std::int64_t> connections = 0;
  std::atomic<std::int64_t> streams = 0;

 private:
  struct Bound {
    double seconds;
    const char* label;
  };
  static constexpr std::array<Bound, 6> bounds{{{0.001, "0.001"},
                                                {0.01, "0.01"},
                                                {0.1, "0.1"},
                                                {1, "1"},
                                                {10, "10"},
                                                {std::numeric_limits<double>::infinity(), "+Inf"}}};

  struct Tally {
    std::map<int, std::uint64_t> by_status;
    std::array<std::uint64_t, bounds.size()> within{};
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Tally> routes_;
};

}  // namespace tenon::server
