// What a supervisor does to itself before it starts anything, and what the running kernel can enforce.
#pragma once

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include <cstring>

#include "common/census.hpp"

namespace tenon::confinement {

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

inline void lower_limit(decltype(RLIMIT_CORE) resource, rlim_t most) {
  rlimit limit{};
  ::getrlimit(resource, &limit);
  limit = {std::min(limit.rlim_cur, most), std::min(limit.rlim_max, most)};
  ::setrlimit(resource, &limit);
}

/// Abstract sockets belong to the network namespace, so sharing that would share the desktop's buses too.
inline Result<> shut_out_abstract_sockets() {
  // struct landlock_ruleset_attr, as of ABI 6: no file rules, no port rules, and one scope.
  constexpr std::array<std::uint64_t, 3> attributes{0, 0, 1};
  const Descriptor rules(
      static_cast<int>(::syscall(SYS_landlock_create_ruleset, attributes.data(), sizeof(attributes), 0)));
  if (rules && ::syscall(SYS_landlock_restrict_self, rules.get(), 0) == 0) return {};
  return fail(system_error("shut out", "abstract sockets"));
}

/// Puts the supervisor out of its descendants' reach, and sets the limits that they inherit.
inline Result<> harden(std::uint64_t max_tasks, bool network) {
  // Should the machine run out of memory between two looks at the limit, the sandbox goes first.
  const Descriptor score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  std::ignore = write_all(score.get(), "800", "oom_score_adj");
  lower_limit(RLIMIT_CORE, 0);
  if (::prctl(PR_SET_DUMPABLE, 0) != 0 || ::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) {
    return fail(system_error("protect", "the supervisor"));
  }
  if (!is_confined()) return {};
  // A backstop that the census normally comes before. It does not bind root.
  if (kernel_counts_tasks_by_namespace()) lower_limit(RLIMIT_NPROC, 2 * max_tasks);
  return network && kernel_scopes_abstract_sockets() ? shut_out_abstract_sockets() : Result<>();
}

}  // namespace tenon::confinement
