// Tells whether a file has changed, without reading it.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace tenon::runtime {

/// Changes whenever a file does. All zero for a file that is absent.
struct Stamp {
  static constexpr std::int64_t second = 1'000'000'000;

  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t changed = 0;  ///< ctime in nanoseconds, which unlike mtime cannot be set back.

  bool operator==(const Stamp&) const = default;

  /// One that no file has.
  static constexpr Stamp unknown() { return {.changed = -1}; }

  static Stamp at(int folder, const char* name) {
    struct stat status{};
    if (::fstatat(folder, name, &status, AT_EMPTY_PATH) != 0) {
      // A file that is there but out of reach must be reported, not passed over.
      return errno == ENOENT || errno == ENOTDIR ? Stamp{} : Stamp{.size = -errno};
    }
    return {status.st_ino, status.st_size, status.st_ctim.tv_sec * second + status.st_ctim.tv_nsec};
  }

  /// A file changed within the clock's last tick could change again unseen.
  bool settled() const {
    timespec now{};
    ::clock_gettime(CLOCK_REALTIME, &now);
    const auto tick = changed % second == 0 ? 2 * second : second / 50;
    return std::abs(now.tv_sec * second + now.tv_nsec - changed) >= tick;
  }

  /// For a cache: one that is not settled becomes a stamp that no file has.
  Stamp to_keep() const { return {inode, size, settled() ? changed : -1}; }
  bool is_known() const { return changed != -1; }
};

}  // namespace tenon::runtime
