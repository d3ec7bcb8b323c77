#include "worker/guest/limits.hpp"

#include <sys/shm.h>

#include <ctime>
#include <map>

namespace tenon::runtime {
namespace {

/// A file in memory counts towards no process until it is mapped.
std::uint64_t bytes_in_memory_files(const std::vector<confinement::Member>& members) {
  std::map<ino_t, std::uint64_t> sizes;
  for (const auto& member : members) {
    std::error_code ended;
    for (std::filesystem::directory_iterator it(concat("/proc/", member.id, "/fd"), ended), end; it != end;
         it.increment(ended)) {
      std::error_code closed;
      struct stat status{};
      if (read_symlink(it->path(), closed).native().starts_with("/memfd:") &&
          ::stat(it->path().c_str(), &status) == 0)
        sizes[status.st_ino] = static_cast<std::uint64_t>(status.st_blocks) * S_BLKSIZE;
    }
  }
  std::uint64_t total = 0;
  for (const auto& [inode, size] : sizes) total += size;
  // The same goes for System V's segments, which are the worker's own only in its namespace.
  if (shm_info segments{};
      confinement::is_confined() && ::shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&segments)) >= 0)
    total += (segments.shm_rss + segments.shm_swp) * static_cast<std::uint64_t>(::getpagesize());
  return total;
}

std::chrono::nanoseconds processor_time_of(const std::vector<confinement::Member>& members) {
  std::chrono::nanoseconds used{};
  for (const auto& member : members) {
    clockid_t clock{};
    if (timespec time{}; ::clock_getcpuclockid(member.id, &clock) == 0 && ::clock_gettime(clock, &time) == 0)
      used += std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  return used;
}

}  // namespace

Limits::Limits(std::uint64_t memory_mebibytes, std::uint64_t busy_seconds, confinement::DiskWatch disks,
               const FinishedCalls& finished)
    : memory_bytes_(memory_mebibytes << 20),
      free_bytes_(memory_bytes_),
      busy_(busy_seconds),
      disks_(std::move(disks)),
      finished_(finished) {
  disks_.begin();
}

std::optional<Ending> Limits::look() {
  const auto members = confinement::take_census().value_or(std::vector<confinement::Member>());
  std::uint64_t tasks = 0;
  std::uint64_t memory = 0;
  for (const auto& member : members) {
    tasks += member.threads;
    memory += member.memory_bytes;
  }
  if (tasks > most_tasks) return Ending{Ending::tasks, most_tasks};
  if (memory > memory_bytes_ && members.size() > 1) {
    memory = 0;
    for (const auto& member : members) memory += confinement::proportional_memory(member);
  }
  // Not their sum, which would count a mapped file twice.
  memory = std::max(memory, bytes_in_memory_files(members));
  if (memory > memory_bytes_) return Ending{Ending::memory, memory_bytes_ >> 20};
  free_bytes_ = memory_bytes_ - memory;
  const auto used = processor_time_of(members);
  if (fills_a_disk(used)) return Ending{Ending::disk};
  if (is_too_busy(used)) return Ending{Ending::busy, static_cast<std::uint64_t>(busy_.count())};
  return std::nullopt;
}

/// The room that goes while the worker does not run at all is taken by others.
bool Limits::fills_a_disk(std::chrono::nanoseconds used) {
  const bool has_run = std::exchange(used_at_last_look_, used) != used;
  if (!disks_.is_short()) return false;
  if (!has_run) disks_.begin();
  return has_run;
}

/// This finds the loops that the host cannot: one that emits events, and one on a thread of the module's.
bool Limits::is_too_busy(std::chrono::nanoseconds used) {
  const std::uint64_t finished = finished_;
  // A process that ends takes its time along.
  if (std::exchange(seen_finished_, finished) != finished || used < used_by_then_) used_by_then_ = used;
  return used - used_by_then_ > busy_;
}

std::chrono::milliseconds Limits::pause() const {
  constexpr std::uint64_t bytes_a_millisecond = 4 << 20;  // Few machines fill more.
  return std::chrono::milliseconds(std::clamp<std::uint64_t>(free_bytes_ / bytes_a_millisecond, 10, 500));
}

}  // namespace tenon::runtime
