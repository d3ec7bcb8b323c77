// What the running kernel can enforce.
#pragma once

#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstring>

namespace tenon::sandbox {

/// Landlock's ABI 6, from Linux 6.12.
inline bool kernel_scopes_abstract_sockets() {
  constexpr unsigned ask_for_version = 1;
  return ::syscall(SYS_landlock_create_ruleset, nullptr, 0, ask_for_version) >= 6;
}

/// Before Linux 5.14, RLIMIT_NPROC counts all the user's processes, also those outside the sandbox.
inline bool kernel_counts_tasks_by_namespace() {
  utsname system{};
  return ::uname(&system) == 0 && ::strverscmp(system.release, "5.14") >= 0;
}

}  // namespace tenon::sandbox
