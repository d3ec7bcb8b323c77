#include "worker/frozen.hpp"

#include <csignal>

#include "tenon/support/file.hpp"
#include "tenon/support/text.hpp"

namespace tenon::jobs {
namespace {

bool end_if_frozen(pid_t worker) {
  // A writer locks byte 120 of the WAL's index.
  const auto is_its_lock = [&](std::string_view line) {
    return contains(line, concat(" WRITE ", worker, ' ')) && line.ends_with(" 120 120");
  };
  const std::string locks = read_file("/proc/locks").value_or("");
  return worker > 1 && contains(read_file(concat("/proc/", worker, "/stat")).value_or(""), " (tenon) T ") &&
         std::ranges::any_of(split(locks, '\n'), is_its_lock) && ::kill(worker, SIGKILL) == 0;
}

}  // namespace

Result<> end_frozen_workers(const Link& link) {
  TENON_TRY(lost, db::query(link,
                            "SELECT DISTINCT CAST(holder AS INTEGER) FROM jobs_queue WHERE state = 'running' "
                            "AND lease_until < tenon_now() AND holder IS NOT NULL"));
  for (const db::Row& row : lost.rows) {
    if (end_if_frozen(row.at(0)))
      link.log_warning("ended the worker ", dump(row[0]),
                       ", which was stopped while it had the database's write lock");
  }
  return {};
}

}  // namespace tenon::jobs
