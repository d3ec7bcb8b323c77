// Tries a build's migrations before it is installed or takes over, and keeps nothing of them.
#include "contributions.hpp"
#include "database.hpp"
#include "migrations.hpp"
#include "sqlite/connection.hpp"
#include "tenon/contracts/builds.hpp"

namespace tenon::db {
namespace {

Result<> rehearse(Connection& connection, Dialect dialect, const History& history) {
  const auto migrated =
      connection.begin().and_then([&] { return connection.await_turn_to_migrate(); }).and_then([&] {
        return migrate(connection, dialect, history);
      });
  connection.abandon();
  TENON_CHECK(migrated);
  return {};
}

Result<> rehearse_on_scratch(const History& history, const Call& call) {
  // Without a name, SQLite makes a file of its own that goes with the connection.
  TENON_TRY(scratch, SqliteConnection::open("", {}));
  scratch->serve(&call);
  TENON_CHECK(scratch->make_ready());
  return rehearse(*scratch, Dialect::sqlite, history);
}

Result<> vet_migrations(builds::Candidate candidate, Call& call) {
  for (Json& descriptor : candidate.contributions) descriptor["module"] = candidate.module;
  TENON_TRY(history, history_of(candidate.contributions, candidate.module, candidate.confined));
  auto& database = call.state<Database>();
  const Dialect dialect = database.driver().dialect();
  if (candidate.apart || dialect == Dialect::sqlite) TENON_CHECK(rehearse_on_scratch(history, call));
  if (candidate.apart || !database.exists()) return {};

  // What passes on empty tables may fail on the user's rows.
  TENON_TRY(connection, database.connect(call));
  TENON_TRY(versions, applied_versions(*connection));
  const std::size_t applied = versions[history.module];
  if (applied > history.steps.size()) return fail(behind_database(history, applied));
  return applied == history.steps.size() ? Result<>() : rehearse(*connection, dialect, history);
}

}  // namespace

void add_vetting(Module& module) {
  module.contribute(std::string(builds::vetting_kind), std::string(migration_kind), vet_migrations);
}

}  // namespace tenon::db
