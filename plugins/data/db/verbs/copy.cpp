// `db copy`: from an SQLite file into PostgreSQL, in one transaction.

#include <cstring>

#include "contributions.hpp"
#include "database.hpp"
#include "migrations.hpp"
#include "sqlite/connection.hpp"

namespace tenon::db {
namespace {

struct CopyInput {
  std::optional<std::string> file;
  std::vector<std::string> skip;
  static constexpr auto fields = tenon::fields(
      field("file", &CopyInput::file, "The SQLite database. By default the one in the state folder")
          .positional()
          .path(),
      field("skip", &CopyInput::skip, "A table to leave out").defaulted());
};

struct Copied {
  std::string table;
  std::uint64_t rows = 0;
  static constexpr auto fields = tenon::fields(field("table", &Copied::table), field("rows", &Copied::rows));
};

struct Column {
  std::string name;
  std::string type;
  /// The sequence that numbers it, or null.
  Json sequence;
};

std::string quoted_name(std::string_view name) {
  return concat('"', join(split(name, '"'), "\"\""), '"');
}

/// As text, which PostgreSQL reads as whatever the column holds.
Json for_column(Json value, const Column& column) {
  if (value.is_number()) return dump(value);
  if (value.is_string() && column.type == "bytea") return blob(value.get_ref<const std::string&>());
  if (!value.is_binary() || (column.type != "vector" && column.type != "halfvec")) return value;
  const auto bytes = bytes_of(value);
  std::vector<float> numbers(bytes.size() / sizeof(float));
  std::memcpy(numbers.data(), bytes.data(), numbers.size() * sizeof(float));
  return dump(numbers);
}

class Copy {
 public:
  Copy(SqliteConnection& source, Connection& target, const Call& call)
      : source_(source), target_(target), call_(call) {}

  Result<std::vector<Copied>> run(const std::vector<std::string>& skipped) {
    TENON_TRY(
        tables,
        source_.names({"SELECT lower(name) FROM pragma_table_list WHERE schema = 'main' AND type = 'table' "
                       "AND substr(name, 1, 7) <> 'sqlite_' "
                       "AND name NOT IN ('tenon_migrations', 'tenon_owners', 'tenon_notices')"}));
    for (const auto& table : skipped) tables.erase(table);
    TENON_TRY(before, target_.relations());
    TENON_CHECK(migrate_target());
    // The tables may refer to each other in any order, so the keys are checked once all rows are there.
    TENON_TRY(
        keys,
        target_.run({"SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname), "
                     "format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, "
                     "pg_get_constraintdef(k.oid)) FROM pg_constraint k JOIN pg_class t ON t.oid = conrelid "
                     "JOIN tenon_owners o ON o.name = t.relname "
                     "WHERE contype = 'f' AND conparentid = 0 AND pg_table_is_visible(t.oid)"}));
    for (const Row& key : keys.rows) TENON_CHECK(target_.run({key.at(0)}));
    std::vector<Copied> copied;
    for (const auto& table : tables) {
      const auto rows = copy_table(table, before.contains(table));
      if (!rows)
        return fail(rows.error().code, concat("table ", table, ": ", rows.error().message),
                    rows.error().hint);
      copied.push_back({table, *rows});
    }
    for (const Row& key : keys.rows) TENON_CHECK(target_.run({key.at(1)}));
    return copied;
  }

 private:
  Result<> migrate_target() {
    TENON_TRY(applied, applied_versions(source_));
    TENON_TRY(histories, all_histories(call_));
    for (const History& history : histories) {
      if (!applied.contains(history.module)) continue;
      if (applied[history.module] != history.steps.size()) {
        return fail(Code::conflict,
                    concat("the SQLite database is at migration ", applied[history.module], " of module '",
                           history.module, "', which has ", history.steps.size()),
                    "Run `tenon db migrate` with database.url naming that file, and the same modules.");
      }
      TENON_CHECK(migrate(target_, Dialect::postgres, history));
    }
    return {};
  }

  /// Those that both have, and that can be written.
  Result<std::vector<Column>> columns_of(const std::string& table) {
    TENON_TRY(stored, source_.names({"SELECT lower(name) FROM pragma_table_info($1)", {table}}));
    TENON_TRY(
        found,
        target_.run({"SELECT attname, typname, pg_get_serial_sequence($1, attname) FROM pg_attribute "
                     "JOIN pg_type t ON t.oid = atttypid WHERE attrelid = to_regclass($1) AND attnum > 0 "
                     "AND attgenerated = '' ORDER BY attnum",
                     {quoted_name(table)}}));
    std::vector<Column> columns;
    for (const Row& row : found.rows) {
      if (stored.contains(lower_case(row.at(0).get<std::string>())))
        columns.push_back({row[0], row.at(1), row.at(2)});
    }
    return columns;
  }

  Result<std::uint64_t> copy_table(const std::string& table, bool existed) {
    const std::string name = quoted_name(table);
    const Statement any_row{concat("SELECT 1 FROM ", name, " LIMIT 1")};
    TENON_TRY(columns, columns_of(table));
    if (columns.empty()) {
      TENON_TRY(wanted, source_.run(any_row));
      if (wanted.rows.empty()) return 0;
      return fail(Code::conflict, "no migration of the modules here creates it in PostgreSQL",
                  concat("Install its module, or leave it out with --skip ", table, '.'));
    }
    // It also keeps other writers out until the end.
    TENON_CHECK(target_.run({concat("ALTER TABLE ", name, " DISABLE TRIGGER USER")}));
    TENON_TRY(there, target_.run(any_row));
    if (existed && !there.rows.empty())
      return fail(Code::conflict, "it has rows in PostgreSQL already", "Copy into a new, empty database.");
    // What its migrations have just put there is in the source too.
    TENON_CHECK(target_.run({concat("DELETE FROM ", name)}));
    TENON_TRY(count, copy_rows(name, columns));
    for (const Column& column : columns) {
      if (column.sequence.is_null()) continue;
      TENON_CHECK(target_.run({concat("SELECT setval($1, greatest(max(", quoted_name(column.name),
                                      "), 0) + 1, false) FROM ", name),
                               {column.sequence}}));
    }
    TENON_CHECK(target_.run({concat("ALTER TABLE ", name, " ENABLE TRIGGER USER")}));
    return count;
  }

  Result<std::uint64_t> copy_rows(const std::string& table, const std::vector<Column>& columns) {
    std::vector<std::string> names;
    std::vector<std::string> places;
    for (const Column& column : columns) {
      names.push_back(quoted_name(column.name));
      places.push_back(concat('$', names.size()));
    }
    const auto insert = concat("INSERT INTO ", table, " (", join(names, ", "),
                               ") OVERRIDING SYSTEM VALUE VALUES (", join(places, ", "), ')');
    std::uint64_t count = 0;
    Batch batch;
    RowBudget budget;
    const auto flush = [&]() -> Result<> {
      budget = {};
      TENON_CHECK(target_.execute(std::exchange(batch, {}), {}));
      return call_.proceed();
    };
    TENON_CHECK(source_.scan({concat("SELECT ", join(names, ", "), " FROM ", table)}, [&](Row row) {
      bool full = ++count % 1000 == 0;
      for (std::size_t i = 0; i < row.size(); ++i) {
        row[i] = for_column(std::move(row[i]), columns[i]);
        full = full || !budget.spend(row[i]);
      }
      batch.statements.push_back({insert, std::move(row)});
      return full ? flush() : Result<>();
    }));
    TENON_CHECK(flush());
    return count;
  }

  SqliteConnection& source_;
  Connection& target_;
  const Call& call_;
};

Result<std::vector<Copied>> copy_database(const CopyInput& input, Call& call) {
  TENON_CHECK(refuse_confined(call));
  auto& database = call.state<Database>();
  if (database.driver().dialect() != Dialect::postgres) {
    return fail(Code::validation, "there is no PostgreSQL to copy into",
                "Set database.url to postgres://USER@HOST/DATABASE first.");
  }
  const std::string file = input.file.value_or(default_file(call.instance()));
  if (::access(file.c_str(), R_OK) != 0) return fail(system_error("read", file));
  TENON_TRY(source, SqliteConnection::open(file, database.settings().patience()));
  source->serve(&call);
  TENON_CHECK(source->make_ready());
  // As a writer, so that nothing that another process was told is kept goes missing meanwhile.
  TENON_CHECK(source->begin());
  TENON_TRY(target, database.connect(call));
  TENON_CHECK(target->begin());
  TENON_CHECK(target->await_turn_to_migrate());
  TENON_TRY(copied, Copy(*source, *target, call).run(input.skip));
  TENON_CHECK(target->commit());
  return std::move(copied);
}

}  // namespace

void add_copy_verb(Module& module) {
  module.verb("db copy", "Copy an SQLite database into the PostgreSQL of database.url", copy_database);
}

}  // namespace tenon::db
