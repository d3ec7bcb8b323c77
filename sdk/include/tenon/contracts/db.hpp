// The `db` module: SQL for the modules that require it.
//
// Write SQL that SQLite and PostgreSQL both take. Parameters are $1, $2 and so on, and each is null, a
// boolean, a number or a string. Contention is `db_busy`, and a broken constraint is `conflict`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/call.hpp"

namespace tenon::db {

/// A contribution of this kind is plain data: a Migration. A module's are applied before its first statement,
/// in the order of their versions, all or none. A database that has a later one is refused, untouched.
inline constexpr std::string_view migration_kind = "migration";

struct Migration {
  std::uint32_t version = 0;
  std::string sql;
  std::optional<std::string> postgres;
  static constexpr auto fields =
      tenon::fields(field("version", &Migration::version, "From 1, without gaps").at_least(1),
                    field("sql", &Migration::sql, "One statement or several"),
                    field("postgres", &Migration::postgres, "In place of `sql`, on PostgreSQL"));
};

struct Statement {
  std::string sql;
  std::vector<Json> params;
  static constexpr auto fields = tenon::fields(field("sql", &Statement::sql, "Exactly one statement"),
                                               field("params", &Statement::params).defaulted());
};

struct Batch {
  std::vector<Statement> statements;
  bool durable = true;
  std::optional<Handle> transaction;
  static constexpr auto fields = tenon::fields(
      field("statements", &Batch::statements),
      field("durable", &Batch::durable,
            "Waits for the disk. Without it a change survives a killed process, but perhaps not a power cut"),
      field("transaction", &Batch::transaction, "From db.begin"));
};

using Row = std::vector<Json>;

struct Rows {
  std::vector<Row> rows;
  std::uint64_t changes = 0;
  static constexpr auto fields = tenon::fields(field("rows", &Rows::rows, "Each with its columns in order"),
                                               field("changes", &Rows::changes, "Rows that it wrote"));
};

/// One result a statement.
inline constexpr Service<Batch, std::vector<Rows>> execute{"db.execute", "Runs statements, all or none"};

inline Result<Rows> query(const Link& link, std::string sql, std::vector<Json> params = {}) {
  Batch batch;
  batch.statements.push_back({std::move(sql), std::move(params)});
  TENON_TRY(results, link.use(execute, batch));
  return std::move(results.at(0));
}

struct Transaction {
  Handle handle = 0;
  static constexpr auto fields = tenon::fields(field("handle", &Transaction::handle));
};

/// The calling call owns it, and the calls beneath that one can use it, also in other modules. Unless it is
/// committed, it rolls back when its owner ends.
inline constexpr Service<Nothing, Transaction> begin{"db.begin", "Starts a transaction"};
inline constexpr Service<Transaction, void> commit{"db.commit", "Ends a transaction, and keeps its changes"};
inline constexpr Service<Transaction, void> roll_back{"db.rollBack",
                                                      "Ends a transaction, and drops its changes"};

}  // namespace tenon::db
