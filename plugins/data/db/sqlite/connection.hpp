// One connection to an SQLite database.
#pragma once

#include <sqlite3.h>

#include <map>

#include "../connection.hpp"
#include "tenon/support/file.hpp"

namespace tenon::db {

class SqliteConnection final : public Connection {
 public:
  /// The file must be there.
  static Result<std::unique_ptr<SqliteConnection>> open(const std::string& path,
                                                        std::chrono::milliseconds patience);
  ~SqliteConnection() override;

  Result<std::vector<Rows>> execute(const Batch& batch, Author author) override;
  Result<> run_script(const std::string& sql, Reach* reach) override;
  Result<> begin() override { return start(true, true); }
  Result<> commit() override;
  void abandon() override;
  bool in_transaction() const override { return sqlite3_get_autocommit(handle_) == 0; }
  bool usable() override { return !in_transaction(); }

  Result<> make_ready() override;
  /// Its transaction already keeps all other writers out.
  Result<> await_turn_to_migrate() override { return {}; }
  Result<Names> relations() override;
  Result<int> start_listening() override;
  Result<bool> take_notices(std::vector<Notice>& notices) override;

  /// One statement as it is, with no transaction around it and no limit on its rows.
  Result<> scan(const Statement& statement, const std::function<Result<>(Row)>& take, Author author = {});
  Result<> control(const Statement& statement) {
    return scan(statement, [](const Row&) { return Result<>(); });
  }

 private:
  struct Finalise {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  using Prepared = std::unique_ptr<sqlite3_stmt, Finalise>;

  SqliteConnection() = default;
  static int authorise(void* self, int action, const char* first, const char* second, const char* database,
                       const char* trigger);
  static int wait_for_lock(void* self, int tries);
  Result<sqlite3_stmt*> prepare(const std::string& sql, Author author);
  Result<> bind(sqlite3_stmt* prepared, const std::vector<Json>& params);
  Result<> start(bool writing, bool durable);
  Result<bool> writes(const Batch& batch, Author author);
  Result<std::vector<Rows>> run_all(const Batch& batch, Author author);
  Result<> post(const Notice& notice);
  Result<int> format();
  Error last_error() const;

  sqlite3* handle_ = nullptr;
  std::string path_;
  /// WAL needs memory that all users of the file share, which two machines do not have.
  bool is_remote_ = false;
  std::chrono::milliseconds patience_{};
  std::chrono::steady_clock::time_point waiting_since_;
  std::map<std::pair<bool, std::string>, Prepared> cache_;
  Prepared uncached_;
  std::optional<bool> durable_;
  Author author_;
  bool posted_ = false;
  Descriptor bell_;
  std::int64_t last_notice_ = 0;
};

}  // namespace tenon::db
