#include "migrations.hpp"

#include "database.hpp"
#include "sqlite/connection.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::db {
namespace {

Result<std::size_t> applied_version(Connection& connection, const History& history) {
  TENON_TRY(found,
            connection.run({"SELECT version FROM tenon_migrations WHERE module = $1", {history.module}}));
  TENON_TRY(version, decode<std::size_t>(found.rows.empty() ? Json(0) : found.rows[0][0]));
  if (version <= history.steps.size()) return version;
  return fail(behind_database(history, version));
}

Result<Reach> reach_of(Connection& connection, const std::string& module) {
  TENON_TRY(names, connection.names({"SELECT name FROM tenon_owners WHERE module = $1", {module}}));
  return Reach{std::move(names)};
}

Result<> apply_step(Connection& connection, Dialect dialect, const History& history, const Migration& step) {
  TENON_TRY(reach, reach_of(connection, history.module));
  TENON_TRY(before, connection.relations());
  reach.may_create = true;
  reach.existing = before;
  const bool postgres = dialect == Dialect::postgres;
  TENON_CHECK(connection.run_script(postgres && step.postgres ? *step.postgres : step.sql,
                                    history.confined ? &reach : nullptr));
  TENON_TRY(after, connection.relations());
  Batch owners;
  for (const auto& name : before) {
    if (!after.contains(name))
      owners.statements.push_back({"DELETE FROM tenon_owners WHERE name = $1", {name}});
  }
  for (const auto& name : after) {
    // On PostgreSQL, somebody else may have created a table meanwhile.
    if (before.contains(name) || (postgres && history.confined && !reach.names.contains(name))) continue;
    owners.statements.push_back(
        {"INSERT INTO tenon_owners VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET module = $2",
         {name, history.module}});
  }
  TENON_CHECK(connection.execute(owners, {}));
  return {};
}

Result<> migrate_alone(Connection& connection, Dialect dialect, const History& history) {
  const auto migrated = connection.begin()
                            .and_then([&] { return connection.await_turn_to_migrate(); })
                            .and_then([&] { return migrate(connection, dialect, history); })
                            .and_then([&](std::size_t) { return connection.commit(); });
  connection.abandon();
  return migrated;
}

/// SQLite has one writer, so they must become part of the open transaction.
Result<> migrate_within(SqliteConnection& connection, const History& history) {
  connection.migrating = true;
  TENON_CHECK(connection.control({"SAVEPOINT migrating"}));
  const auto migrated = migrate(connection, Dialect::sqlite, history);
  if (!migrated) std::ignore = connection.control({"ROLLBACK TO migrating"});
  TENON_CHECK(migrated);
  return connection.control({"RELEASE migrating"});
}

Result<> catch_up(const Call& call, Connection& connection, const History& history) {
  auto& database = call.state<Database>();
  const Dialect dialect = database.driver().dialect();
  if (!connection.in_transaction()) return migrate_alone(connection, dialect, history);
  if (dialect == Dialect::sqlite) return migrate_within(static_cast<SqliteConnection&>(connection), history);
  TENON_TRY(apart, database.open(&call));
  return migrate_alone(*apart, dialect, history);
}

}  // namespace

Result<History> history_of(const std::vector<Json>& descriptors, const std::string& module, bool confined) {
  History history{module, confined};
  for (const Json& descriptor : descriptors) {
    if (text_of(descriptor, "module") != module) continue;
    TENON_TRY(migration, decode<Migration>(descriptor));
    history.steps.push_back(std::move(migration));
  }
  std::ranges::sort(history.steps, {}, &Migration::version);
  for (std::size_t i = 0; i < history.steps.size(); ++i) {
    if (history.steps[i].version == i + 1) continue;
    return fail(Code::validation,
                concat("module '", module, "' has no single migration with the version ", i + 1),
                "Number its migrations 1, 2, 3 and so on.");
  }
  return history;
}

Result<std::vector<History>> all_histories(const Call& call) {
  TENON_TRY(listed, call.use(host::contributions, {std::string(migration_kind)}));
  std::vector<History> histories;
  for (const Json& descriptor : listed) {
    const std::string module(text_of(descriptor, "module"));
    if (std::ranges::count(histories, module, &History::module) > 0) continue;
    TENON_TRY(info, call.call("verb", "module info", Json{{"name", module}}));
    TENON_TRY(history, history_of(listed, module, text_of(info, "runsIn") != "host"));
    histories.push_back(std::move(history));
  }
  return histories;
}

Error behind_database(const History& history, std::size_t applied) {
  return {Code::conflict,
          concat("the database was written by a newer version of module '", history.module, "' (migration ",
                 applied, ", and this one has ", history.steps.size(), "), and is left untouched"),
          "Use a version of the module that has that migration, restore a backup from before it, or name "
          "another database in database.url."};
}

Result<std::map<std::string, std::size_t>> applied_versions(Connection& connection) {
  TENON_TRY(found, connection.run({"SELECT module, version FROM tenon_migrations"}));
  std::map<std::string, std::size_t> versions;
  for (const Row& row : found.rows) versions[row.at(0)] = row.at(1);
  return versions;
}

Result<std::size_t> migrate(Connection& connection, Dialect dialect, const History& history) {
  // Another process may have done it while this one waited for its turn.
  TENON_TRY(version, applied_version(connection, history));
  for (const Migration& step : std::span(history.steps).subspan(version)) {
    if (const auto ran = apply_step(connection, dialect, history, step); !ran) {
      return fail(
          ran.error().code,
          concat("migration ", step.version, " of module '", history.module, "': ", ran.error().message),
          ran.error().hint);
    }
  }
  TENON_CHECK(connection.run(
      {"INSERT INTO tenon_migrations VALUES ($1, $2) ON CONFLICT (module) DO UPDATE SET version = $2",
       {history.module, history.steps.size()}}));
  return history.steps.size() - version;
}

Result<std::optional<Reach>> Migrations::apply(const Call& call, Connection& connection,
                                               const std::string& module, bool confined) {
  // A confined module may be reloaded with more migrations.
  if (const std::scoped_lock lock(mutex_); !confined && done_.contains(module)) return std::nullopt;
  TENON_TRY(listed, call.use(host::contributions, {std::string(migration_kind)}));
  TENON_TRY(history, history_of(listed, module, confined));
  TENON_TRY(version, applied_version(connection, history));
  if (version < history.steps.size()) TENON_CHECK(catch_up(call, connection, history));
  if (confined) return reach_of(connection, module);
  if (const std::scoped_lock lock(mutex_); !connection.migrating) done_.insert(module);
  return std::nullopt;
}

}  // namespace tenon::db
