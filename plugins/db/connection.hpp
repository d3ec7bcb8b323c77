// One connection to an SQLite database. One thread uses it at a time.
#pragma once

#include <sqlite3.h>

#include <map>
#include <memory>
#include <set>

#include "tenon/contracts/db.hpp"

namespace tenon::db {

/// The tables and views that a confined module's SQL may name.
struct Reach {
  std::set<std::string> names;
  /// In a migration, what it creates joins them.
  bool may_create = false;
  /// All that was there before that migration.
  std::set<std::string> existing;
};

class Connection {
 public:
  static Result<std::unique_ptr<Connection>> open(const std::string& path);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// The module's own SQL.
  Result<Rows> run(const Statement& statement);
  /// Another module's, which may not end the transaction. `reach` is null for one that is trusted.
  Result<Rows> run_for(const Statement& statement, Reach* reach);
  Result<> run_script_for(const std::string& sql, Reach* reach);
  Result<bool> writes(const Statement& statement, Reach* reach);

  Result<> begin(bool writing, bool durable);
  /// Ends the transaction, if there is one.
  void abandon();
  bool in_transaction() const { return sqlite3_get_autocommit(handle_) == 0; }

  /// While it is set, a long statement or a wait for a lock ends with the call.
  void serve(const Call* call) { call_ = call; }

 private:
  struct Finalise {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  using Prepared = std::unique_ptr<sqlite3_stmt, Finalise>;
  enum class Author : std::uint8_t { own, other };

  Connection() = default;
  static int authorise(void* self, int action, const char* first, const char* second, const char* database,
                       const char* trigger);
  static int wait_for_lock(void* self, int tries);
  Result<sqlite3_stmt*> prepare(const std::string& sql, Author author, Reach* reach);
  Result<> bind(sqlite3_stmt* prepared, const std::vector<Json>& params);
  Result<Rows> collect(sqlite3_stmt* prepared, const std::vector<Json>& params);
  Error last_error() const;

  sqlite3* handle_ = nullptr;
  std::string path_;
  std::map<std::pair<Author, std::string>, Prepared> cache_;
  Prepared uncached_;
  std::optional<bool> durable_;
  const Call* call_ = nullptr;
  Author author_ = Author::own;
  Reach* reach_ = nullptr;
};

}  // namespace tenon::db
