#include "records.hpp"

namespace tenon::programs {
namespace {

constexpr const char* first_tables = R"(CREATE TABLE programs_runs (
  id TEXT PRIMARY KEY, root TEXT NOT NULL, started BIGINT NOT NULL, outcome TEXT NOT NULL, setup TEXT NOT NULL);
CREATE INDEX programs_runs_by_root ON programs_runs (root, started);
CREATE TABLE programs_checkpoints (run TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (run, key));
)";

template <class T>
Result<T> column_as(const Json& column) {
  return parse_json(column.get_ref<const std::string&>(), "a program's record").and_then(decode<T>);
}

Result<Outcome> outcome_in(const Json& column, const Call& call) {
  TENON_TRY(outcome, column_as<Outcome>(column));
  TENON_TRY(held, outcome.status != Status::running ? true : owners.is_held(call.instance(), outcome.id));
  if (held) return std::move(outcome);
  // It may have ended since `column` was read.
  TENON_TRY(found, db::query(call, "SELECT outcome FROM programs_runs WHERE id = $1", {outcome.id}));
  TENON_TRY(latest, column_as<Outcome>(found.rows.empty() ? column : found.rows[0][0]));
  if (latest.status == Status::running) latest.status = Status::interrupted;
  return std::move(latest);
}

db::Statement set_outcome(const Outcome& outcome) {
  return {"UPDATE programs_runs SET outcome = $2 WHERE id = $1", {outcome.id, dump(encode(outcome))}};
}

}  // namespace

void add_tables(Module& module) {
  module.data(std::string(db::migration_kind), "runs",
              encode(db::Migration{1, first_tables + owners.table_sql()}));
}

Result<> store_start(const db::Lease& lease, const std::string& id, const Setup& setup) {
  return lease.write(
      {{{"INSERT INTO programs_runs VALUES ($1, $2, tenon_now(), $3, $4)",
         {id, setup.root, dump(encode(Outcome{id, setup.program.name})), dump(encode(setup))}}}});
}

Result<> store_outcome(const db::Lease& lease, const Outcome& outcome) {
  return lease.write({.statements = {set_outcome(outcome)}});
}

Result<> store_end(db::Lease& lease, const Outcome& outcome) {
  return lease.write_and_release({.statements = {set_outcome(outcome)}});
}

Result<> store_checkpoint(const db::Lease& lease, const std::string& id, const std::string& key,
                          const Checkpoint& checkpoint) {
  return lease.write(
      {{{"INSERT INTO programs_checkpoints VALUES ($1, $2, $3) ON CONFLICT (run, key) DO UPDATE SET body = "
         "$3",
         {id, key, dump(encode(checkpoint))}}}});
}

Result<Stored> find_run(const Call& call, const std::string& id) {
  TENON_TRY(found, db::query(call, "SELECT outcome, setup FROM programs_runs WHERE id = $1", {id}));
  if (found.rows.empty())
    return fail(Code::not_found, concat("no run of a program has the id '", id, "'"),
                "`tenon program runs` shows them.");
  TENON_TRY(outcome, outcome_in(found.rows[0][0], call));
  TENON_TRY(setup, column_as<Setup>(found.rows[0][1]));
  return Stored{std::move(outcome), std::move(setup)};
}

Result<std::vector<Outcome>> list_runs(const Call& call, std::uint32_t limit) {
  TENON_TRY(
      found,
      db::query(call, "SELECT outcome FROM programs_runs WHERE root = $1 ORDER BY started DESC LIMIT $2",
                {call.instance().root().native(), limit}));
  std::vector<Outcome> runs;
  for (const db::Row& row : found.rows) {
    TENON_TRY(outcome, outcome_in(row[0], call));
    outcome.output.reset();
    runs.push_back(std::move(outcome));
  }
  return runs;
}

Result<Checkpoints> read_checkpoints(const Call& call, const std::string& id) {
  TENON_TRY(found, db::query(call, "SELECT key, body FROM programs_checkpoints WHERE run = $1", {id}));
  Checkpoints all;
  for (const db::Row& row : found.rows) {
    TENON_TRY(checkpoint, column_as<Checkpoint>(row[1]));
    all.emplace(row[0], std::move(checkpoint));
  }
  return all;
}

}  // namespace tenon::programs
