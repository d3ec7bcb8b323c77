// What the module needs of a kind of database.
#pragma once

#include <chrono>
#include <memory>
#include <set>

#include "tenon/contracts/db.hpp"

namespace tenon::db {

/// Of the module's own tables.
inline constexpr int own_format = 2;

using Names = std::set<std::string, std::less<>>;

/// The tables and views that a confined module's SQL may name.
struct Reach {
  Names names;
  /// In a migration, what it creates joins them.
  bool may_create = false;
  /// All that was there before that migration.
  Names existing;
};

/// Whose SQL it is. Another module's may not end a transaction.
struct Author {
  bool own = true;
  /// Null for one that is trusted.
  Reach* reach = nullptr;
};

/// Keeps the rows of one batch to what a result can carry.
class RowBudget {
 public:
  Result<> spend(const Json& value) {
    bytes_ += 16 + (value.is_string() ? value.get_ref<const std::string&>().size() : bytes_of(value).size());
    if (bytes_ <= std::size_t{48} << 20) return {};
    return fail(Code::validation, "the rows come to more than 48 MiB", "Read them in parts, with LIMIT.");
  }

 private:
  std::size_t bytes_ = 0;
};

inline Error no_plain_value(std::string_view parameter) {
  return {Code::validation, concat("SQL: the parameter ", parameter, " has no plain value"),
          "Write $1, $2 and so on, and give null, a boolean, a number, a string or a blob for each."};
}

inline Error not_one_statement() {
  return {Code::validation, "SQL: there must be exactly one statement",
          "Give each its own item in the batch."};
}

inline Error sql_not_allowed(std::string_view why) {
  return {Code::forbidden, concat("this SQL is not allowed: ", why),
          "Use db.begin for a transaction. A confined module reaches only the tables of its own migrations."};
}

inline Error no_row_matched(std::size_t place) {
  return {Code::conflict, concat("statement ", place + 1, " of the batch needs a row, and found none"),
          "Another has changed it. Read it again, and decide anew."};
}

inline Error newer_format(std::string_view database) {
  return {Code::conflict,
          concat("the database ", database, " was written by a newer Tenon, and is left untouched"),
          "Upgrade Tenon, or name another one in database.url."};
}

/// One thread uses it at a time.
class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  /// All or none: in a transaction of its own, or as a part of the open one. Blobs are binary values.
  virtual Result<std::vector<Rows>> execute(const Batch& batch, Author author) = 0;
  /// Another module's statements, within a transaction.
  virtual Result<> run_script(const std::string& sql, Reach* reach) = 0;

  virtual Result<> begin() = 0;
  virtual Result<> commit() = 0;
  /// Rolls back the transaction, if there is one.
  virtual void abandon() = 0;
  /// A failure may have ended it.
  virtual bool in_transaction() const = 0;
  /// Whether it can serve another call.
  virtual bool usable() = 0;

  /// Refuses a database that is not Tenon's to write, and brings the module's own tables up to date.
  virtual Result<> make_ready() = 0;
  /// Within a transaction: waits until nobody else migrates.
  virtual Result<> await_turn_to_migrate() = 0;
  /// The names that SQL can reach without a schema's.
  virtual Result<Names> relations() = 0;

  /// Gives a descriptor that becomes readable when there may be notices.
  virtual Result<int> start_listening() = 0;
  /// Adds those that came since. False if some were lost.
  virtual Result<bool> take_notices(std::vector<Notice>& notices) = 0;

  /// The module's own SQL.
  Result<Rows> run(Statement statement) {
    Batch batch;
    batch.statements.push_back(std::move(statement));
    TENON_TRY(results, execute(batch, {}));
    return std::move(results.at(0));
  }

  /// The first column of what it finds.
  Result<Names> names(Statement statement) {
    TENON_TRY(found, run(std::move(statement)));
    Names listed;
    for (const Row& row : found.rows) listed.insert(row.at(0).get<std::string>());
    return listed;
  }

  /// While it is set, a long statement or a wait for a lock ends with the call.
  void serve(const Call* call) { call_ = call; }

  /// The open transaction holds migrations, which may yet roll back.
  bool migrating = false;

 protected:
  bool cancelled() const { return call_ != nullptr && call_->cancelled(); }
  Error why_cancelled() const { return call_->proceed().error(); }

 private:
  const Call* call_ = nullptr;
};

/// One database. Safe to use from any thread.
class Driver {
 public:
  Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  virtual Dialect dialect() const = 0;
  /// For messages: it holds no password.
  virtual std::string name() const = 0;
  virtual Result<std::unique_ptr<Connection>> open() const = 0;
  /// Writes a consistent copy into `file`, which is there and empty, while others go on.
  virtual Result<> back_up(Connection& connection, const std::string& file, Call& call) const = 0;
};

}  // namespace tenon::db
