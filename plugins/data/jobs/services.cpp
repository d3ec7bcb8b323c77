// The services of contracts/jobs.hpp.

#include "catalog.hpp"
#include "contributions.hpp"
#include "cron/times.hpp"
#include "tables.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::jobs {
namespace {

constexpr std::size_t most_key_bytes = 1024;
constexpr std::size_t most_progress_bytes = 16 << 10;

Result<> check_key(const std::optional<std::string>& key) {
  if (key.value_or("").size() <= most_key_bytes) return {};
  return fail(Code::validation, "a job's key may have 1,024 bytes", "Choose a shorter one.");
}

std::optional<Json> stored_json(const Json& column) {
  if (!column.is_string()) return std::nullopt;
  return parse_json(column.get_ref<const std::string&>()).value_or(Json());
}

Result<> save_progress(const Checkpoint& wanted, Call& call) {
  std::string progress = dump(wanted.progress);
  if (progress.size() > most_progress_bytes)
    return fail(Code::validation, "a checkpoint may have 16 KiB", "Store the data, and keep its key.");
  TENON_TRY(written, db::query(call, "UPDATE jobs_queue SET progress = $3 WHERE id = $1 AND lease = $2",
                               {wanted.id, wanted.lease, std::move(progress)}));
  if (written.changes == 1) return {};
  return fail(Code::conflict, concat("this attempt at job ", wanted.id, " has lost its lease"),
              "Stop: it is another's now.");
}

}  // namespace

Result<Enqueued> enqueue_job(const Order& order, Call& call) {
  TENON_CHECK(check_key(order.singleton));
  TENON_CHECK(check_key(order.serial));
  TENON_TRY(payload, payload_to_keep(order.payload));
  TENON_TRY(declared, call.state<Catalog>().admit(call, order.name, &order.payload));
  NewJob job{new_job_id(),
             order.name,
             std::move(payload),
             caller_to_keep(call),
             order.max_attempts.value_or(declared.policy.max_attempts),
             order.priority,
             static_cast<std::int64_t>(order.delay_seconds * 1000),
             order.singleton};
  db::Batch batch{.transaction = order.transaction, .notices = {change_notice()}};
  if (job.delay_ms == 0) batch.notices.push_back(work_notice());
  if (order.serial) {
    job.serial = concat(declared.module, '/', *order.serial);
    batch.locks = {serial_lock(*job.serial)};
  }
  const std::string id = job.id;
  batch.statements.push_back(insert_job(std::move(job)));
  if (order.singleton) {
    batch.statements.push_back(
        {"SELECT id FROM jobs_queue WHERE name = $1 AND singleton = $2 AND ended IS NULL",
         {order.name, *order.singleton}});
  }
  // The job that was in the way may end between the two statements.
  while (true) {
    TENON_TRY(results, call.use(db::execute, batch));
    if (results.at(0).changes == 1) return Enqueued{id, true};
    if (!results.at(1).rows.empty()) return Enqueued{results[1].rows[0].at(0), false};
  }
}

Result<Status> job_status(const Named& named, Call& call) {
  TENON_TRY(
      found,
      db::query(
          call,
          "SELECT name, state, attempts, due, error, payload, result, progress FROM jobs_queue WHERE id = $1",
          {named.id}, named.transaction));
  if (found.rows.empty() || !within_reach(call.info(), found.rows[0].at(0).get<std::string>())) {
    return fail(Code::not_found, concat("no job has the id '", named.id.substr(0, 100), "'"),
                "`tenon job list` shows the jobs. Those that have ended go after jobs.keepDays.");
  }
  const db::Row& row = found.rows[0];
  TENON_TRY(error, decode<std::optional<std::string>>(row.at(4)));
  return Status{{named.id, row[0], enum_named<State>(row[1].get<std::string>()).value_or(State::waiting),
                 row[2], utc_text(row[3]), std::move(error)},
                stored_json(row.at(5)).value_or(Json()),
                stored_json(row.at(6)),
                stored_json(row.at(7))};
}

Result<> cancel_job(const Named& named, Call& call) {
  TENON_CHECK(job_status(named, call));
  const db::Statement update{
      "UPDATE jobs_queue SET state = 'cancelled', lease = NULL, ended = tenon_now() WHERE id = $1 AND ended "
      "IS NULL",
      {named.id}};
  TENON_TRY(results, call.use(db::execute, {.statements = {update},
                                            .transaction = named.transaction,
                                            .notices = {cancel_notice(), work_notice(), change_notice()}}));
  if (results.at(0).changes == 1) return {};
  return fail(Code::conflict, concat("job ", named.id, " has ended"),
              concat("`tenon job show ", named.id, "` tells how."));
}

Result<> set_schedule(const Schedule& wanted, Call& call) {
  TENON_CHECK(check_key(wanted.key));
  // The schedule of a module that is gone can still be removed.
  if (!wanted.cron && within_reach(call.info(), wanted.name)) {
    TENON_CHECK(db::query(call, "DELETE FROM jobs_schedules WHERE name = $1 AND key = $2",
                          {wanted.name, wanted.key}, wanted.transaction));
    return {};
  }
  TENON_CHECK(call.state<Catalog>().admit(call, wanted.name, &wanted.payload));
  TENON_TRY(payload, payload_to_keep(wanted.payload));
  TENON_TRY(due, next_time(wanted.cron.value(), wanted.time_zone, now_ms()));
  TENON_CHECK(call.use(
      db::execute, {.statements = {upsert_schedule(wanted, due, caller_to_keep(call), std::move(payload))},
                    .transaction = wanted.transaction}));
  return {};
}

void add_services(Module& module) {
  module.state<Catalog>();
  module.service(enqueue_service, enqueue_job).serves_confined();
  module.service(status, job_status).read_only().serves_confined();
  module.service(cancel, cancel_job).serves_confined();
  module.service(checkpoint, save_progress).serves_confined();
  module.service(schedule, set_schedule).serves_confined();
}

}  // namespace tenon::jobs
