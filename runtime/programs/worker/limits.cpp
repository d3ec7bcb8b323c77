#include "programs/worker/limits.hpp"

#include <ctime>
#include <map>

#include "tenon/support/census.hpp"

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
  return total;
}

}  // namespace

Limits::Limits(pid_t guest, std::uint64_t memory_mebibytes, std::uint64_t busy_seconds,
               const FinishedCalls& finished)
    : guest_(guest),
      memory_bytes_(memory_mebibytes << 20),
      free_bytes_(memory_bytes_),
      busy_(busy_seconds),
      finished_(finished) {}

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
  if (is_too_busy()) return Ending{Ending::busy, static_cast<std::uint64_t>(busy_.count())};
  return std::nullopt;
}

/// This finds the loops that the host cannot: one that emits events, and one on a thread of the module's.
bool Limits::is_too_busy() {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(guest_, &clock) != 0 || ::clock_gettime(clock, &time) != 0) return false;
  const auto used = std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  if (const std::uint64_t now = finished_; std::exchange(seen_finished_, now) != now) used_by_then_ = used;
  return used - used_by_then_ > busy_;
}

std::chrono::milliseconds Limits::pause() const {
  constexpr std::uint64_t bytes_a_millisecond = 4 << 20;  // Few machines fill more.
  return std::chrono::milliseconds(std::clamp<std::uint64_t>(free_bytes_ / bytes_a_millisecond, 10, 500));
}

}  // namespace tenon::runtime
