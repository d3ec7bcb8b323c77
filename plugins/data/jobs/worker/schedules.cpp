#include "worker/schedules.hpp"

#include "cron/times.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::jobs {
namespace {

constexpr std::size_t fired_at_once = 100;

/// `row` has the name, key, cron, zone, due time and caller, and the time now.
Result<> fire(const Call& call, const db::Row& row, const Policy& policy) {
  const std::string name = row.at(0);
  const std::string key = row.at(1);
  TENON_TRY(next, next_time(row.at(2).get<std::string>(), row.at(3), row.at(6)));
  TENON_TRY(found,
            db::query(call, "SELECT payload FROM jobs_schedules WHERE name = $1 AND key = $2", {name, key}));
  if (found.rows.empty()) return {};
  db::Batch batch{.notices = {work_notice(), change_notice()}};
  batch.statements.push_back(
      {.sql = "UPDATE jobs_schedules SET due = $4 WHERE name = $1 AND key = $2 AND due = $3",
       .params = {name, key, row.at(4), next},
       .needs_row = true});
  // The singleton keeps a slow job from piling up behind itself.
  batch.statements.push_back(insert_job({.id = new_job_id(),
                                         .name = name,
                                         .payload = found.rows[0].at(0),
                                         .caller = row.at(5),
                                         .max_attempts = policy.max_attempts,
                                         .singleton = "schedule " + key}));
  // A conflict means that another worker was quicker.
  if (const auto fired = call.use(db::execute, batch); !fired && fired.error().code != Code::conflict)
    return fail(fired.error());
  return {};
}

}  // namespace

Result<> declare_schedules(const Call& call, const Declarations& jobs) {
  db::Batch batch;
  for (const auto& [name, job] : jobs) {
    if (!job) continue;
    const Policy& policy = job->policy;
    if (policy.cron) {
      TENON_TRY(due, next_time(*policy.cron, policy.time_zone, now_ms()));
      batch.statements.push_back(upsert_schedule({name, "", policy.cron, policy.time_zone}, due, "{}", "{}"));
    } else {
      batch.statements.push_back({"DELETE FROM jobs_schedules WHERE name = $1 AND key = ''", {name}});
    }
  }
  TENON_CHECK(call.use(db::execute, batch));
  return {};
}

Result<bool> fire_schedules(const Call& call, const Queue& queue, const Declarations& jobs,
                            const std::vector<std::string>& names) {
  TENON_TRY(due,
            db::query(call,
                      concat("SELECT name, key, cron, zone, due, caller, tenon_now() FROM jobs_schedules "
                             "WHERE due <= tenon_now() AND name",
                             queue.among("$1"), " ORDER BY due LIMIT $2"),
                      {dump(names), fired_at_once}));
  // One that fails, as for a zone that this machine lacks, holds up no other.
  Result<> outcome;
  for (const db::Row& row : due.rows) {
    if (auto fired = fire(call, row, jobs.at(row.at(0))->policy); !fired) outcome = std::move(fired);
  }
  TENON_CHECK(outcome);
  return due.rows.size() == fired_at_once;
}

}  // namespace tenon::jobs
