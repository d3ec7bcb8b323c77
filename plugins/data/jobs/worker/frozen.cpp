#include "worker/frozen.hpp"

#include <csignal>

#include "common/unlocking.hpp"
#include "contributions.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/number.hpp"
#include "tenon/support/text.hpp"

namespace tenon::jobs {
namespace {

/// The stopped Tenons that have a write lock, which is byte 120 of a WAL's index.
std::vector<pid_t> frozen_writers() {
  std::vector<pid_t> found;
  const std::string locks = read_file("/proc/locks").value_or("");
  for (const std::string_view line : split(locks, '\n')) {
    constexpr std::string_view label = " WRITE ";
    if (!contains(line, label) || !line.ends_with(" 120 120")) continue;
    const auto rest = line.substr(line.find(label) + label.size());
    const auto pid = parse_number<pid_t>(rest.substr(0, rest.find(' '))).value_or(0);
    if (pid > 1 && contains(read_file(concat("/proc/", pid, "/stat")).value_or(""), " (tenon) T "))
      found.push_back(pid);
  }
  return found;
}

}  // namespace

Result<bool> end_frozen_workers(const Link& link) {
  TENON_TRY(lost, db::query(link,
                            "SELECT DISTINCT CAST(holder AS INTEGER) FROM jobs_queue WHERE state = 'running' "
                            "AND lease_until < tenon_now() AND holder IS NOT NULL"));
  bool ended = false;
  for (const db::Row& row : lost.rows) {
    const pid_t worker = row.at(0);
    if (!has(frozen_writers(), worker) || ::kill(worker, SIGKILL) != 0) continue;
    link.log_warning("ended the worker ", worker,
                     ", which was stopped while it had the database's write lock");
    ended = true;
  }
  return ended;
}

void add_unlocker(Module& module) {
  module.contribute(std::string(db::unlocker_kind), "workers", [](const Nothing&, Call& call) {
    // Its tables may not be there, and to make them would wait for the lock too.
    return frozen_writers().empty() ? false : end_frozen_workers(call);
  });
}

}  // namespace tenon::jobs
