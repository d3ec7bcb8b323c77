// For a program that runs a library on hostile input. It links libseccomp.
#pragma once

#include <seccomp.h>
#include <sys/resource.h>

#include <cerrno>
#include <initializer_list>

namespace tenon {

/// Leaves the process its open streams, the clock, 1 GiB of memory, and 30 s of work in case its host dies.
/// Every other system call fails as if there were no such file.
inline bool strip_process() {
  constexpr rlimit memory{rlim_t{1} << 30, rlim_t{1} << 30};
  constexpr rlimit seconds{30, 30};
  constexpr rlimit nothing{};
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOENT));
  for (const int allowed : {SCMP_SYS(read), SCMP_SYS(write), SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(mremap),
                            SCMP_SYS(munmap), SCMP_SYS(getrandom), SCMP_SYS(clock_gettime),
                            SCMP_SYS(gettimeofday), SCMP_SYS(futex), SCMP_SYS(exit_group)}) {
    if (seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed, 0) != 0) return false;
  }
  return ::setrlimit(RLIMIT_AS, &memory) == 0 && ::setrlimit(RLIMIT_CPU, &seconds) == 0 &&
         ::setrlimit(RLIMIT_CORE, &nothing) == 0 && seccomp_load(filter) == 0;
}

}  // namespace tenon
