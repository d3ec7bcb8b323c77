// What the module sets up in a session, and in a database.

#include "postgres/connection.hpp"

namespace tenon::db {
namespace {

constexpr const char* postgres_tables = R"(
CREATE TABLE IF NOT EXISTS tenon_format (version BIGINT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS tenon_migrations (module TEXT PRIMARY KEY, version BIGINT NOT NULL);
CREATE TABLE IF NOT EXISTS tenon_owners (name TEXT PRIMARY KEY, module TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS tenon_journal (module TEXT NOT NULL, stream TEXT COLLATE "C" NOT NULL, seq BIGINT NOT NULL,
  time BIGINT NOT NULL, type TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (module, stream, seq));
CREATE OR REPLACE FUNCTION tenon_now() RETURNS BIGINT LANGUAGE sql STABLE PARALLEL SAFE
  AS 'SELECT floor(date_part(''epoch'', statement_timestamp()) * 1000)::bigint')";

/// 0 while Tenon has not used the database.
Result<int> format_of(Connection& connection, std::string_view name) {
  TENON_TRY(
      table,
      connection.run({"SELECT 1 FROM pg_class WHERE relname = 'tenon_format' AND pg_table_is_visible(oid)"}));
  if (table.rows.empty()) return 0;
  TENON_TRY(found, connection.run({"SELECT coalesce(max(version), 0) FROM tenon_format"}));
  if (found.rows.at(0).at(0) > own_format) return fail(newer_format(name));
  return found.rows[0][0].get<int>();
}

}  // namespace

Result<> PostgresConnection::configure(std::chrono::milliseconds patience) {
  // With the keepalives the server frees the locks of a machine that has vanished.
  TENON_CHECK(
      run({"SELECT set_config(name, value, false) FROM (VALUES ('lock_timeout', $1), "
           "('standard_conforming_strings', 'on'), ('default_transaction_isolation', 'read committed'), "
           "('bytea_output', 'hex'), ('extra_float_digits', '3'), ('client_min_messages', 'error'), "
           "('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '4')) "
           "AS wanted (name, value)",
           {std::to_string(patience.count())}}));
  return {};
}

Result<> PostgresConnection::make_ready() {
  TENON_TRY(found, format_of(*this, name_));
  if (found == own_format) return {};
  TENON_CHECK(begin());
  TENON_CHECK(await_turn_to_migrate());
  TENON_TRY(still, format_of(*this, name_));
  if (still < own_format) {
    TENON_CHECK(run_script(postgres_tables, nullptr));
    TENON_CHECK(run({"INSERT INTO tenon_format VALUES ($1)", {own_format}}));
  }
  return commit();
}

Result<> PostgresConnection::await_turn_to_migrate() {
  // Another node's migration may take longer than a lock is waited for.
  while (true) {
    const auto locked = run({"SELECT pg_advisory_xact_lock(hashtext('tenon'), hashtext('migrations'))"});
    if (locked) return {};
    if (locked.error().code != Code::db_busy) return fail(locked.error());
  }
}

Result<Names> PostgresConnection::relations() {
  return names(
      {"SELECT relname FROM pg_class WHERE pg_table_is_visible(oid) AND NOT starts_with(relname, 'pg_')"});
}

}  // namespace tenon::db
