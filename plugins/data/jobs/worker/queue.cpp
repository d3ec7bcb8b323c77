#include "worker/queue.hpp"

#include <map>

#include "worker/frozen.hpp"

namespace tenon::jobs {
namespace {

constexpr std::size_t tended_at_once = 1000;

/// $3 is a text, and $4 a delay.
std::string_view changes_for(Settlement::Kind kind) {
  switch (kind) {
    case Settlement::Kind::done:
      return "state = 'done', ended = tenon_now(), result = $3";
    case Settlement::Kind::retry:
      return "state = CASE WHEN $4 > 0 THEN 'delayed' ELSE 'waiting' END, due = tenon_now() + $4, error = $3";
    case Settlement::Kind::dead:
      return "state = 'dead', ended = tenon_now(), error = $3";
    case Settlement::Kind::unstarted:
      return "state = 'waiting', attempts = attempts - 1";
    default:
      return "state = 'waiting', max_attempts = max_attempts + 1, error = $3";
  }
}

std::string list_of(const std::vector<Ticket>& tickets, std::string Ticket::* part) {
  std::set<std::string_view> values;
  for (const Ticket& ticket : tickets) values.insert(ticket.*part);
  return dump(values);
}

std::optional<std::string> text_or_none(Json& column) {
  return column.is_string() ? std::optional(std::move(column.get_ref<std::string&>())) : std::nullopt;
}

}  // namespace

db::Batch completion(const Ticket& ticket, const std::optional<std::string>& result, bool serial) {
  db::Batch batch;
  batch.statements.push_back(
      {.sql = concat("UPDATE jobs_queue SET lease = NULL, ", changes_for(Settlement::Kind::done),
                     " WHERE id = $1 AND lease = $2"),
       .params = {ticket.id, ticket.lease, encode(result)},
       .needs_row = true});
  if (serial) batch.notices = {work_notice()};
  return batch;
}

// With ANY and an array, PostgreSQL takes the key's index whatever it believes of a table that changes so
// fast.

std::string Queue::among(std::string_view parameter) const {
  return postgres_ ? concat(" = ANY (ARRAY(SELECT json_array_elements_text(", parameter, ")))")
                   : concat(" IN (SELECT value FROM json_each(", parameter, "))");
}

std::string Queue::among_free(std::string_view query) const {
  return postgres_ ? concat(" = ANY (ARRAY(", query, " FOR UPDATE SKIP LOCKED))")
                   : concat(" IN (", query, ')');
}

Result<std::vector<db::Rows>> Queue::by_index(db::Batch batch) const {
  if (!postgres_) return link_.use(db::execute, batch);
  // After a burst its statistics still tell of an empty queue, and each claim would sort all that waits.
  batch.statements.insert(
      batch.statements.begin(),
      {"SELECT set_config('enable_sort', 'off', true), set_config('enable_seqscan', 'off', true), "
       "set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true)"});
  TENON_TRY(results, link_.use(db::execute, batch));
  results.erase(results.begin());
  return std::move(results);
}

Result<std::vector<Claimed>> Queue::claim(const std::vector<std::string>& names, std::size_t count) const {
  const std::string lease = db::nanoid(16);
  const auto next =
      concat("SELECT id FROM jobs_queue j WHERE state = 'waiting' AND name", among("$1"),
             " AND (serial IS NULL OR NOT EXISTS (SELECT 1 FROM jobs_queue e WHERE e.serial = j.serial AND "
             "e.ended IS NULL AND e.turn < j.turn)) ORDER BY priority DESC, due, id LIMIT $2");
  const db::Statement take{
      concat(
          "UPDATE jobs_queue SET state = 'running', attempts = attempts + 1, started = 0, lease = $3, "
          "lease_until = tenon_now() + $4",
          ", holder = ", postgres_ ? "current_setting('application_name')" : concat('\'', ::getpid(), '\''),
          " WHERE id", among_free(next),
          " RETURNING -priority, due, id, name, attempts, max_attempts, serial IS NOT NULL, caller, "
          "progress, CASE WHEN ",
          postgres_ ? "octet_length(payload)" : "length(CAST(payload AS BLOB))",
          " <= 16384 THEN payload END"),
      {dump(names), count, lease, lasting(settings_.lease_seconds).count()}};
  TENON_TRY(results, by_index({{take}}));
  db::Rows& found = results.at(0);
  const auto urgency = [](const db::Row& row) {
    return std::tuple(row[0].get<std::int64_t>(), row[1].get<std::int64_t>(),
                      std::string_view(row[2].get_ref<const std::string&>()));
  };
  std::ranges::sort(found.rows, {}, urgency);
  std::vector<Claimed> claimed;
  claimed.reserve(found.rows.size());
  for (db::Row& row : found.rows) {
    claimed.push_back({{row.at(2), lease},
                       row.at(3),
                       row.at(4),
                       row[4] >= row.at(5),
                       row.at(6) == 1,
                       row.at(7),
                       text_or_none(row.at(9)),
                       text_or_none(row[8])});
  }
  return claimed;
}

Result<> Queue::mark_started(const Ticket& ticket) const {
  TENON_TRY(written, db::query(link_, "UPDATE jobs_queue SET started = 1 WHERE id = $1 AND lease = $2",
                               {ticket.id, ticket.lease}));
  if (written.changes == 1) return {};
  return fail(Code::conflict, "its lease was lost before it started");
}

Result<std::string> Queue::payload_of(const Ticket& ticket) const {
  TENON_TRY(found, db::query(link_, "SELECT payload FROM jobs_queue WHERE id = $1 AND lease = $2",
                             {ticket.id, ticket.lease}));
  if (found.rows.empty()) return fail(Code::conflict, "its lease was lost before it started");
  return text_or_none(found.rows[0].at(0)).value_or("");
}

Result<std::set<Ticket>> Queue::renew(const std::vector<Ticket>& tickets) const {
  const auto own = concat("FROM jobs_queue WHERE id", among("$1"), " AND lease", among("$2"));
  const std::vector<Json> params{list_of(tickets, &Ticket::id), list_of(tickets, &Ticket::lease),
                                 lasting(settings_.lease_seconds).count()};
  // A row that is locked is about to end, and waiting for it could cost the others their leases.
  const db::Statement extend{
      concat("UPDATE jobs_queue SET lease_until = tenon_now() + $3 WHERE id", among_free("SELECT id " + own)),
      params};
  TENON_TRY(results, link_.use(db::execute, {.statements = {extend, {"SELECT id, lease " + own, params}},
                                             .durable = false}));
  std::set<Ticket> kept;
  for (const db::Row& row : results.at(1).rows) kept.insert({row.at(0), row.at(1)});
  return kept;
}

Result<> Queue::settle(const std::vector<Settlement>& settlements) const {
  // Those that ended alike share a statement.
  using Likeness = std::tuple<Settlement::Kind, std::string, std::optional<std::string>, std::int64_t>;
  std::map<Likeness, std::vector<std::string>> groups;
  db::Batch batch;
  for (const Settlement& it : settlements) {
    groups[{it.kind, it.ticket.lease, it.text, it.delay_ms}].push_back(it.ticket.id);
    if (it.serial || it.kind != Settlement::Kind::done) batch.notices = {work_notice()};
  }
  for (const auto& [likeness, ids] : groups) {
    const auto& [kind, lease, text, delay_ms] = likeness;
    batch.statements.push_back({concat("UPDATE jobs_queue SET lease = NULL, ", changes_for(kind), " WHERE id",
                                       among("$1"), " AND lease = $2"),
                                {dump(ids), lease, encode(text), delay_ms}});
  }
  TENON_CHECK(link_.use(db::execute, batch));
  return {};
}

Result<bool> Queue::tend(const std::vector<Ticket>& own) const {
  // A frozen worker keeps its connections, and with them the locks that its jobs' next attempts need. Each
  // process has an application_name of its own, unless database.url gives one.
  constexpr const char* end_lost_transactions =
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE state LIKE 'idle in transaction%' "
      "AND usename = current_user AND application_name ~ '^tenon [0-9a-f]{16}$' "
      "AND application_name <> current_setting('application_name') AND application_name IN "
      "(SELECT holder FROM jobs_queue WHERE state = 'running' AND lease_until < tenon_now())";
  const auto some = [&](std::string_view condition) {
    return concat(" WHERE id", among_free(concat("SELECT id FROM jobs_queue WHERE ", condition, " LIMIT ",
                                                 tended_at_once)));
  };
  constexpr std::string_view spent = "CASE WHEN started = 1 AND attempts >= max_attempts THEN ";
  db::Batch batch{.durable = false};
  batch.statements = {
      {"UPDATE jobs_queue SET state = 'waiting'" + some("state = 'delayed' AND due <= tenon_now()")},
      {concat("UPDATE jobs_queue SET state = ", spent, "'dead' ELSE 'waiting' END, ended = ", spent,
              "tenon_now() END, max_attempts = max_attempts + 1 - started, lease = NULL, "
              "error = 'its worker was lost: the lease ran out'",
              some(concat("state = 'running' AND lease_until < tenon_now() AND NOT id", among("$1")))),
       {list_of(own, &Ticket::id)}},
      {"DELETE FROM jobs_queue" + some("ended < tenon_now() - $1 AND state <> 'dead'"),
       {lasting(settings_.keep_days * 86400).count()}}};
  if (postgres_) batch.statements.insert(batch.statements.begin(), {end_lost_transactions});
  if (!postgres_) TENON_CHECK(end_frozen_workers(link_));
  TENON_TRY(results, by_index(std::move(batch)));
  if (postgres_) results.erase(results.begin());
  if (results.at(0).changes + results.at(1).changes > 0)
    TENON_CHECK(link_.use(db::execute, {.durable = false, .notices = {work_notice()}}));
  return std::ranges::count(results, tended_at_once, &db::Rows::changes) > 0;
}

}  // namespace tenon::jobs
