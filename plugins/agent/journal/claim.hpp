// Says that a process owns a thread, and works on one run of it.
#pragma once

#include "settings.hpp"
#include "tenon/support/lease.hpp"

namespace tenon::agent {

inline constexpr db::Leases thread_owners{"agent_owners"};

inline Result<db::Lease> claim_thread(const Instance& instance, const std::string& run,
                                      const std::string& thread) {
  const std::chrono::duration<double> time(instance.state<Settings>().lease_seconds);
  TENON_TRY(lease, thread_owners.take(instance, "thread " + thread, run,
                                      std::chrono::ceil<std::chrono::milliseconds>(time)));
  if (lease) return std::move(*lease);
  return fail(Code::conflict, concat("a run of thread ", thread, " is going on"),
              "Wait for it, or stop it with `tenon history abort`.");
}

}  // namespace tenon::agent
