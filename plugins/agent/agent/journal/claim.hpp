// Says that a process owns a thread, and works on one run of it.
#pragma once

#include <thread>

#include "settings.hpp"
#include "tenon/support/lease.hpp"

namespace tenon::agent {

inline constexpr db::Leases thread_owners{"agent_owners"};

/// A run tells of its end a moment before it lets go, and whoever hears of it may want to go on at once.
/// It cannot let go sooner: its listeners must hear of this end before they hear of the next start.
inline bool is_letting_go(const Instance& instance, const std::string& name) {
  const auto running = db::query(instance,
                                 "SELECT 1 FROM agent_owners LEFT JOIN agent_runs ON id = work "
                                 "WHERE name = $1 AND (status IS NULL OR status = 'running')",
                                 {name});
  return running && running->rows.empty();
}

inline Result<db::Lease> claim_thread(const Instance& instance, const std::string& run,
                                      const std::string& thread) {
  using namespace std::chrono_literals;
  const std::chrono::duration<double> time(instance.state<Settings>().lease_seconds);
  const std::string name = "thread " + thread;
  for (const auto until = std::chrono::steady_clock::now() + 5s;; std::this_thread::sleep_for(5ms)) {
    TENON_TRY(lease,
              thread_owners.take(instance, name, run, std::chrono::ceil<std::chrono::milliseconds>(time)));
    if (lease) return std::move(*lease);
    if (std::chrono::steady_clock::now() > until || !is_letting_go(instance, name)) break;
  }
  return fail(Code::conflict, concat("a run of thread ", thread, " is going on"),
              "Wait for it, or stop it with `tenon history abort`.");
}

}  // namespace tenon::agent
