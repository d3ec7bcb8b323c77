#include "disk/lock.hpp"

#include <sys/file.h>

#include <thread>

#include "disk/exact.hpp"
#include "disk/paths.hpp"

namespace tenon::workspace {

Result<Descriptor> try_lock(const std::string& file) {
  Descriptor opened;
  if (make_folders(parent_of(file), 0700)) opened = open_exact(file, O_RDWR | O_CREAT, 0600);
  if (opened && ::flock(opened.get(), LOCK_EX | LOCK_NB) == 0) return opened;
  if (errno == EWOULDBLOCK) return Descriptor();
  return fail(Code::unavailable, system_error("lock", parent_of(file)).message,
              "Set TENON_HOME to a folder that can be written.");
}

Result<Descriptor> await_lock(const std::string& file, const Call* call) {
  // A blocking flock() could not be cancelled.
  constexpr std::chrono::microseconds longest_pause(8000);
  for (std::chrono::microseconds pause(250);; pause = std::min(pause * 2, longest_pause)) {
    TENON_TRY(locked, try_lock(file));
    if (locked) return std::move(locked);
    if (call != nullptr) TENON_CHECK(call->proceed());
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace tenon::workspace
