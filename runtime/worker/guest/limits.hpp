// What the supervisor holds a worker to.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "common/census.hpp"
#include "common/disk_watch.hpp"
#include "worker/ending.hpp"

namespace tenon::runtime {

inline constexpr std::uint64_t most_tasks = 1024;

/// The guest counts the calls that it finishes, in memory that it shares with the supervisor.
using FinishedCalls = std::atomic<std::uint64_t>;

class Limits {
 public:
  Limits(std::uint64_t memory_mebibytes, std::uint64_t busy_seconds, confinement::DiskWatch disks,
         const FinishedCalls& finished);

  /// The limit that the descendants have passed, if any.
  std::optional<Ending> look();
  /// The next look comes before the limit on memory can be passed by much.
  std::chrono::milliseconds pause() const;

 private:
  bool fills_a_disk(std::chrono::nanoseconds used);
  bool is_too_busy(std::chrono::nanoseconds used);

  std::uint64_t memory_bytes_;
  std::uint64_t free_bytes_;
  std::chrono::seconds busy_;
  confinement::DiskWatch disks_;
  std::chrono::nanoseconds used_at_last_look_{};
  const FinishedCalls& finished_;
  std::uint64_t seen_finished_ = 0;
  std::chrono::nanoseconds used_by_then_{};
};

}  // namespace tenon::runtime
