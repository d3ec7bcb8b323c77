// Loading a compiled seccomp filter.
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string>

namespace tenon::confinement {

/// It binds this process and all that it starts. It returns as the system call does, and an empty or broken
/// filter fails.
inline int load_filter(std::string filter, unsigned flags = 0) {
  const sock_fprog program{static_cast<unsigned short>(filter.size() / sizeof(sock_filter)),
                           reinterpret_cast<sock_filter*>(filter.data())};
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return -1;
  return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

/// Gives its listener. From Linux 5.19, only a fatal signal interrupts a call that is being served.
inline int load_filter_with_listener(const std::string& filter) {
  constexpr unsigned wait_killable = 1U << 5;
  const int listener = load_filter(filter, SECCOMP_FILTER_FLAG_NEW_LISTENER | wait_killable);
  return listener < 0 && errno == EINVAL ? load_filter(filter, SECCOMP_FILTER_FLAG_NEW_LISTENER) : listener;
}

}  // namespace tenon::confinement
