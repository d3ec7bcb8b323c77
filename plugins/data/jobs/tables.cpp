#include "tables.hpp"

#include <chrono>

#include "tenon/support/hex.hpp"

namespace tenon::jobs {
namespace {

constexpr const char* first_tables = R"(CREATE TABLE jobs_queue (
  id TEXT COLLATE "C" PRIMARY KEY, name TEXT COLLATE "C" NOT NULL, state TEXT COLLATE "C" NOT NULL,
  priority BIGINT NOT NULL, due BIGINT NOT NULL, attempts BIGINT NOT NULL DEFAULT 0, max_attempts BIGINT NOT NULL,
  singleton TEXT COLLATE "C", serial TEXT COLLATE "C", turn BIGINT NOT NULL,
  lease TEXT COLLATE "C", lease_until BIGINT, started BIGINT NOT NULL DEFAULT 0, ended BIGINT,
  caller TEXT NOT NULL, error TEXT, progress TEXT, result TEXT, holder TEXT, payload TEXT NOT NULL);
CREATE INDEX jobs_waiting ON jobs_queue (priority DESC, due, id) WHERE state = 'waiting';
CREATE INDEX jobs_delayed ON jobs_queue (due) WHERE state = 'delayed';
CREATE INDEX jobs_running ON jobs_queue (lease_until) WHERE state = 'running';
CREATE INDEX jobs_ended ON jobs_queue (ended) WHERE ended IS NOT NULL;
CREATE UNIQUE INDEX jobs_singletons ON jobs_queue (name, singleton) WHERE singleton IS NOT NULL AND ended IS NULL;
CREATE INDEX jobs_turns ON jobs_queue (serial, turn) WHERE serial IS NOT NULL AND ended IS NULL;
CREATE TABLE jobs_schedules (
  name TEXT COLLATE "C" NOT NULL, key TEXT COLLATE "C" NOT NULL, cron TEXT NOT NULL, zone TEXT NOT NULL,
  due BIGINT NOT NULL, caller TEXT NOT NULL, payload TEXT NOT NULL, PRIMARY KEY (name, key));
CREATE INDEX jobs_schedules_by_due ON jobs_schedules (due))";

}  // namespace

std::string new_job_id() {
  const auto now =
      std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch());
  return hex_digits_of(now.count(), 14) + db::nanoid(8);
}

std::string serial_lock(std::string_view serial) {
  return concat("jobs serial ", serial);
}

std::string next_turn(std::string_view parameter) {
  return concat("(SELECT coalesce(max(turn), 0) + 1 FROM jobs_queue WHERE serial = ", parameter,
                " AND ended IS NULL)");
}

db::Statement insert_job(NewJob job) {
  return {concat("INSERT INTO jobs_queue (id, name, state, priority, due, max_attempts, singleton, serial, "
                 "caller, payload, turn) "
                 "VALUES ($1, $2, $3, $4, tenon_now() + $5, $6, $7, $8, $9, $10, ",
                 job.serial ? next_turn("$8") : "0", job.singleton ? ") ON CONFLICT DO NOTHING" : ")"),
          {job.id, job.name, job.delay_ms > 0 ? "delayed" : "waiting", job.priority, job.delay_ms,
           job.max_attempts, encode(job.singleton), encode(job.serial), std::move(job.caller),
           std::move(job.payload)}};
}

db::Statement upsert_schedule(const Schedule& wanted, std::int64_t due, std::string caller,
                              std::string payload) {
  return {
      "INSERT INTO jobs_schedules AS s VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (name, key) DO UPDATE "
      "SET due = CASE WHEN s.cron = $3 AND s.zone = $4 THEN s.due ELSE $5 END, cron = $3, zone = $4, caller "
      "= $6, payload = $7",
      {wanted.name, wanted.key, wanted.cron.value(), wanted.time_zone, due, std::move(caller),
       std::move(payload)}};
}

std::string caller_to_keep(const Call& call) {
  const Caller caller = call.info().caller;
  // What is not narrowed is left out, which keeps most rows short.
  Narrowing kept{.identity = caller.identity};
  if (caller.audience != Audience::staff) kept.audience = caller.audience;
  if (caller.lane != Lane::both) kept.lane = caller.lane;
  if (!caller.customer_facing) kept.customer_facing = false;
  return dump(encode(kept));
}

Result<std::string> payload_to_keep(const Json& payload) {
  std::string text = dump(payload);
  if (text.size() <= most_payload_bytes) return text;
  return fail(Code::validation, "a job's payload may have 16 MiB", "Store the data, and pass its key.");
}

void add_tables(Module& module) {
  module.data(std::string(db::migration_kind), "queue", encode(db::Migration{1, first_tables}));
}

}  // namespace tenon::jobs
