// Opening a path that was checked.
#pragma once

#include <linux/openat2.h>
#include <sys/syscall.h>

#include "tenon/support/file.hpp"

namespace tenon {

/// The kernel follows no link on the way, so one that is swapped in after a check leads nowhere. The cause
/// of a failure is in errno.
inline Descriptor open_exact(std::string_view path, int flags, mode_t mode = 0) {
  open_how how{};
  how.flags = static_cast<unsigned>(flags | O_CLOEXEC);
  how.mode = mode;
  how.resolve = RESOLVE_NO_SYMLINKS;
  return Descriptor(
      static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, std::string(path).c_str(), &how, sizeof how)));
}

}  // namespace tenon
