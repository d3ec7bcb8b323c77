// A token bucket for each caller. Any thread may use it.
#pragma once

#include <mutex>
#include <unordered_map>

#include "settings.hpp"

namespace tenon::server {

class Rates {
 public:
  explicit Rates(const Limits& limits)
      : per_second_(limits.requests_per_second), burst_(static_cast<double>(limits.burst)) {}

  /// Counts a request, and returns 0. Or the caller has none left, and it returns the seconds until the next.
  double take(const std::string& caller) {
    const auto now = Clock::now();
    const std::scoped_lock lock(mutex_);
    if (buckets_.size() >= sweep_at_) {
      std::erase_if(buckets_, [&](const auto& it) { return level(it.second, now) >= burst_; });
      sweep_at_ = (2 * buckets_.size()) + 1024;
    }
    Bucket& bucket = buckets_.try_emplace(caller, Bucket{burst_, now}).first->second;
    const double tokens = level(bucket, now);
    if (tokens < 1) return (1 - tokens) / per_second_;
    bucket = {tokens - 1, std::max(now, bucket.counted)};
    return 0;
  }

 private:
  struct Bucket {
    double tokens;
    Clock::time_point counted;
  };

  double level(const Bucket& bucket, Clock::time_point now) const {
    const double waited = std::max(0.0, std::chrono::duration<double>(now - bucket.counted).count());
    return std::min(burst_, bucket.tokens + (waited * per_second_));
  }

  double per_second_;
  double burst_;
  std::mutex mutex_;
  std::unordered_map<std::string, Bucket> buckets_;
  std::size_t sweep_at_ = 1024;
};

}  // namespace tenon::server
