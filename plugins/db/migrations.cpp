#include "migrations.hpp"

#include "tenon/contracts/host.hpp"

namespace tenon::db {
namespace {

Result<std::vector<Migration>> migrations_of(const Call& call, const std::string& module) {
  TENON_TRY(listed, call.use(host::contributions, {std::string(migration_kind)}));
  std::vector<Migration> own;
  for (const Json& descriptor : listed) {
    if (text_of(descriptor, "module") != module) continue;
    TENON_TRY(migration, decode<Migration>(descriptor));
    own.push_back(std::move(migration));
  }
  std::ranges::sort(own, {}, &Migration::version);
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i].version == i + 1) continue;
    return fail(Code::validation,
                concat("module '", module, "' has no single migration with the version ", i + 1),
                "Number its migrations 1, 2, 3 and so on.");
  }
  return own;
}

Result<std::size_t> applied_version(Connection& connection, const std::string& module, std::size_t known) {
  TENON_TRY(found, connection.run({"SELECT version FROM tenon_migrations WHERE module = $1", {module}}));
  TENON_TRY(version, decode<std::size_t>(found.rows.empty() ? Json(0) : found.rows[0][0]));
  if (version <= known) return version;
  return fail(Code::conflict,
              concat("the database was written by a newer version of module '", module, "' (migration ",
                     version, ", and this one has ", known, "), and is left untouched"),
              "Upgrade the module, or name another file in database.url.");
}

Result<std::set<std::string>> names_in(Connection& connection, const Statement& statement) {
  TENON_TRY(found, connection.run(statement));
  std::set<std::string> names;
  for (const Row& row : found.rows) names.insert(lower_case(row.at(0).get<std::string>()));
  return names;
}

Result<Reach> reach_of(Connection& connection, const std::string& module) {
  TENON_TRY(names, names_in(connection, {"SELECT name FROM tenon_owners WHERE module = $1", {module}}));
  return Reach{std::move(names)};
}

Result<> migrate(Connection& connection, const std::string& module, const std::vector<Migration>& all,
                 bool confined) {
  const Statement tables{"SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"};
  // Another process may have done it while this one waited for the lock.
  TENON_TRY(version, applied_version(connection, module, all.size()));
  for (const Migration& migration : std::span(all).subspan(version)) {
    TENON_TRY(reach, reach_of(connection, module));
    TENON_TRY(before, names_in(connection, tables));
    reach.may_create = true;
    reach.existing = before;
    if (auto ran = connection.run_script_for(migration.sql, confined ? &reach : nullptr); !ran) {
      ran.error().message =
          concat("migration ", migration.version, " of module '", module, "': ", ran.error().message);
      return ran;
    }
    TENON_TRY(after, names_in(connection, tables));
    TENON_CHECK(connection.run(
        {"DELETE FROM tenon_owners WHERE name NOT IN (SELECT lower(name) FROM sqlite_master)"}));
    for (const auto& name : after) {
      if (!before.contains(name) && !name.starts_with("sqlite_"))
        TENON_CHECK(connection.run({"INSERT INTO tenon_owners VALUES ($1, $2)", {name, module}}));
    }
  }
  TENON_CHECK(
      connection.run({"INSERT OR REPLACE INTO tenon_migrations VALUES ($1, $2)", {module, all.size()}}));
  return {};
}

}  // namespace

Result<Reach> Migrations::apply(const Call& call, Connection& connection, const std::string& module,
                                bool confined) {
  if (const std::scoped_lock lock(mutex_); done_.contains(module) && !confined) return done_[module];
  TENON_TRY(all, migrations_of(call, module));
  TENON_TRY(version, applied_version(connection, module, all.size()));
  const bool nested = connection.in_transaction();
  if (version < all.size()) {
    TENON_CHECK(nested ? connection.run({"SAVEPOINT migrating"}).map([](const Rows&) {})
                       : connection.begin(true, true));
    const auto migrated = migrate(connection, module, all, confined);
    if (!migrated && connection.in_transaction())
      std::ignore = connection.run({nested ? "ROLLBACK TO migrating" : "ROLLBACK"});
    TENON_CHECK(migrated);
    TENON_CHECK(connection.run({nested ? "RELEASE migrating" : "COMMIT"}));
  }
  TENON_TRY(reach, reach_of(connection, module));
  // A transaction may yet roll back. A confined module may be reloaded with more migrations.
  if (const std::scoped_lock lock(mutex_); !nested) done_[module] = reach;
  return std::move(reach);
}

}  // namespace tenon::db
