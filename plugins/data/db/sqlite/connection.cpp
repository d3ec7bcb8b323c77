#include "sqlite/connection.hpp"

#include "common/file_systems.hpp"
#include "sql_text.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::db {
namespace {

constexpr std::size_t most_cached_statements = 128;

Json column_value(sqlite3_stmt* prepared, int column) {
  switch (sqlite3_column_type(prepared, column)) {
    case SQLITE_NULL:
      return nullptr;
    case SQLITE_INTEGER:
      return sqlite3_column_int64(prepared, column);
    case SQLITE_FLOAT:
      return sqlite3_column_double(prepared, column);
    case SQLITE_BLOB: {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(prepared, column));
      return blob({bytes, static_cast<std::size_t>(sqlite3_column_bytes(prepared, column))});
    }
    default:
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(prepared, column));
      return std::string_view(text, static_cast<std::size_t>(sqlite3_column_bytes(prepared, column)));
  }
}

bool within_reach(Reach& reach, int action, const std::string& first, const std::string& second) {
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_FUNCTION:
    case SQLITE_RECURSIVE:
      return true;
    case SQLITE_CREATE_TABLE:
    case SQLITE_CREATE_VIEW:
      if (reach.may_create && !reach.existing.contains(first)) reach.names.insert(first);
      return reach.may_create && reach.names.contains(first);
    case SQLITE_READ:
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
      return reach.names.contains(first) ||
             (reach.may_create && first.starts_with("sqlite_") && first.ends_with("master"));
    case SQLITE_DROP_TABLE:
    case SQLITE_DROP_VIEW:
      return reach.may_create && reach.names.contains(first);
    case SQLITE_CREATE_INDEX:
    case SQLITE_DROP_INDEX:
    case SQLITE_ALTER_TABLE:
      return reach.may_create && reach.names.contains(second);
    default:
      return action == SQLITE_REINDEX && reach.may_create;
  }
}

}  // namespace

Result<std::unique_ptr<SqliteConnection>> SqliteConnection::open(const std::string& path,
                                                                 std::chrono::milliseconds patience) {
  std::unique_ptr<SqliteConnection> opened(new SqliteConnection);
  opened->path_ = path;
  opened->is_remote_ = network_file_system_at(path).has_value();
  opened->patience_ = patience;
  if (sqlite3_open_v2(path.c_str(), &opened->handle_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr) !=
      SQLITE_OK)
    return fail(opened->last_error());
  sqlite3* handle = opened->handle_;
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_FKEY, 1, nullptr);
  // As in PostgreSQL, "name" is never a string.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_busy_handler(handle, wait_for_lock, opened.get());
  sqlite3_set_authorizer(handle, authorise, opened.get());
  const auto stops = [](void* self) { return static_cast<SqliteConnection*>(self)->cancelled() ? 1 : 0; };
  sqlite3_progress_handler(handle, 100'000, stops, opened.get());
  const auto clock = [](sqlite3_context* context, int, sqlite3_value**) {
    sqlite3_result_int64(context, now_ms());
  };
  sqlite3_create_function(handle, "tenon_now", 0, SQLITE_UTF8 | SQLITE_INNOCUOUS, nullptr, clock, nullptr,
                          nullptr);
  return opened;
}

SqliteConnection::~SqliteConnection() {
  cache_.clear();
  uncached_.reset();
  sqlite3_close(handle_);
}

int SqliteConnection::wait_for_lock(void* self, int tries) {
  constexpr int quick_tries = 100;
  auto& connection = *static_cast<SqliteConnection*>(self);
  const auto now = std::chrono::steady_clock::now();
  if (tries == 0) connection.waiting_since_ = now;
  if (now - connection.waiting_since_ >= connection.patience_ || connection.cancelled()) return 0;
  ::usleep(tries < quick_tries ? 200 : 5000);
  return 1;
}

int SqliteConnection::authorise(void* self, int action, const char* first, const char* second,
                                const char* /*database*/, const char* /*trigger*/) {
  const auto& connection = *static_cast<SqliteConnection*>(self);
  if (connection.author_.own) return SQLITE_OK;
  if (has(std::array{SQLITE_TRANSACTION, SQLITE_SAVEPOINT, SQLITE_ATTACH}, action)) return SQLITE_DENY;
  Reach* reach = connection.author_.reach;
  const auto name = [](const char* text) { return lower_case(text != nullptr ? text : ""); };
  return reach == nullptr || within_reach(*reach, action, name(first), name(second)) ? SQLITE_OK
                                                                                     : SQLITE_DENY;
}

Error SqliteConnection::last_error() const {
  if (cancelled()) return why_cancelled();
  const std::string said = sqlite3_errmsg(handle_);
  const auto about_file = concat("the database ", path_, ": ", said);
  switch (sqlite3_errcode(handle_) & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      return {Code::db_busy, about_file, "Another process holds it. Try again."};
    case SQLITE_CONSTRAINT:
      return {Code::conflict, said, "Change the values, or the row that is there."};
    case SQLITE_AUTH:
      return sql_not_allowed(said);
    case SQLITE_FULL:
      return {Code::unavailable, about_file, "Free some disk space."};
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
      if (std::error_code fault;
          std::filesystem::space(std::filesystem::path(path_).parent_path(), fault).available < 65536)
        return {Code::unavailable, about_file + ": its disk is full", "Free some disk space."};
      return {Code::unavailable, about_file,
              "Check its folder's permissions and free space, or set TENON_HOME."};
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return {Code::unavailable, about_file,
              "Restore it from a backup, or move it away to start with an empty one."};
    default:
      return {Code::validation, concat("SQL: ", said), "Correct the statement."};
  }
}

Result<sqlite3_stmt*> SqliteConnection::prepare(const std::string& sql, Author author) {
  // It stays set while it runs, since SQLite prepares a statement again after a change of the schema.
  author_ = author;
  auto key = std::pair(author.own, sql);
  if (const auto known = cache_.find(key); author.reach == nullptr && known != cache_.end())
    return known->second.get();
  const std::string text = with_sqlite_collation(sql);
  sqlite3_stmt* made = nullptr;
  const char* rest = nullptr;
  if (sqlite3_prepare_v2(handle_, text.c_str(), -1, &made, &rest) != SQLITE_OK) return fail(last_error());
  uncached_.reset(made);
  if (made == nullptr || !statements_in({rest, text.data() + text.size()}).empty())
    return fail(not_one_statement());
  if (author.reach != nullptr) return made;
  if (cache_.size() >= most_cached_statements) cache_.clear();
  cache_.emplace(std::move(key), std::move(uncached_));
  return made;
}

Result<> SqliteConnection::bind(sqlite3_stmt* prepared, const std::vector<Json>& params) {
  // SQLite numbers named parameters as they appear, whatever their names.
  for (int place = 1; place <= sqlite3_bind_parameter_count(prepared); ++place) {
    const char* name = sqlite3_bind_parameter_name(prepared, place);
    const auto number = name != nullptr && name[0] == '$' ? std::strtoul(name + 1, nullptr, 10) : 0;
    if (number == 0 || number > params.size() || params[number - 1].is_structured())
      return fail(no_plain_value(name != nullptr ? name : "?"));
    const Json& value = params[number - 1];
    int bound = SQLITE_OK;
    if (const auto* text = value.get_ptr<const std::string*>()) {
      bound = sqlite3_bind_text64(prepared, place, text->data(), text->size(), nullptr, SQLITE_UTF8);
    } else if (value.is_binary()) {
      const auto bytes = bytes_of(value);
      bound = sqlite3_bind_blob64(prepared, place, bytes.empty() ? "" : bytes.data(), bytes.size(), nullptr);
    } else if (value.is_number_float()) {
      bound = sqlite3_bind_double(prepared, place, value.get<double>());
    } else if (!value.is_null()) {
      TENON_TRY(whole, value.is_boolean() ? Result<std::int64_t>(value == true ? 1 : 0)
                                          : decode<std::int64_t>(value));
      bound = sqlite3_bind_int64(prepared, place, whole);
    }
    if (bound != SQLITE_OK) return fail(last_error());
  }
  return {};
}

Result<> SqliteConnection::scan(const Statement& statement, const std::function<Result<>(Row)>& take,
                                Author author) {
  TENON_TRY(prepared, prepare(statement.sql, author));
  const auto rewind = [](sqlite3_stmt* used) {
    sqlite3_reset(used);
    sqlite3_clear_bindings(used);
  };
  const std::unique_ptr<sqlite3_stmt, decltype(rewind)> in_use(prepared);
  TENON_CHECK(bind(prepared, statement.params));
  int stepped = sqlite3_step(prepared);
  for (; stepped == SQLITE_ROW; stepped = sqlite3_step(prepared)) {
    Row row;
    row.reserve(static_cast<std::size_t>(sqlite3_column_count(prepared)));
    for (int column = 0; column < sqlite3_column_count(prepared); ++column)
      row.push_back(column_value(prepared, column));
    TENON_CHECK(take(std::move(row)));
  }
  if (stepped != SQLITE_DONE) return fail(last_error());
  return {};
}

Result<std::vector<Rows>> SqliteConnection::run_all(const Batch& batch, Author author) {
  std::vector<Rows> results;
  RowBudget budget;
  const std::function keep = [&](Row row) -> Result<> {
    for (const Json& value : row) TENON_CHECK(budget.spend(value));
    results.back().rows.push_back(std::move(row));
    return {};
  };
  for (const Statement& statement : batch.statements) {
    Rows& found = results.emplace_back();
    const auto before = sqlite3_total_changes64(handle_);
    TENON_CHECK(scan(statement, keep, author));
    if (statement.named && !found.rows.empty()) {
      TENON_TRY(prepared, prepare(statement.sql, author));
      auto& names = found.columns.emplace();
      for (int column = 0; column < sqlite3_column_count(prepared); ++column)
        names.emplace_back(sqlite3_column_name(prepared, column));
    }
    if (sqlite3_total_changes64(handle_) != before)
      found.changes = static_cast<std::uint64_t>(sqlite3_changes64(handle_));
    if (statement.needs_row && found.changes == 0 && found.rows.empty())
      return fail(no_row_matched(results.size() - 1));
  }
  for (const Notice& notice : batch.notices) TENON_CHECK(post(notice));
  return results;
}

Result<bool> SqliteConnection::writes(const Batch& batch, Author author) {
  // The one lock for writing stands for all names.
  if (!batch.locks.empty() || !batch.notices.empty()) return true;
  for (const Statement& statement : batch.statements) {
    TENON_TRY(prepared, prepare(statement.sql, author));
    if (sqlite3_stmt_readonly(prepared) == 0) return true;
  }
  return false;
}

Result<std::vector<Rows>> SqliteConnection::execute(const Batch& batch, Author author) {
  if (!in_transaction()) {
    TENON_TRY(writing, writes(batch, author));
    TENON_CHECK(start(writing, batch.durable));
    auto results = run_all(batch, author);
    const auto committed = results ? commit() : Result<>();
    abandon();
    TENON_CHECK(committed);
    return results;
  }
  TENON_CHECK(control({"SAVEPOINT batch"}));
  auto results = run_all(batch, author);
  if (!in_transaction()) return results;
  if (!results) TENON_CHECK(control({"ROLLBACK TO batch"}));
  TENON_CHECK(control({"RELEASE batch"}));
  return results;
}

Result<> SqliteConnection::run_script(const std::string& sql, Reach* reach) {
  author_ = {false, reach};
  if (sqlite3_exec(handle_, with_sqlite_collation(sql).c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    return fail(last_error());
  return {};
}

Result<> SqliteConnection::start(bool writing, bool durable) {
  // Without WAL, a loss of power could otherwise damage the file.
  durable = durable || is_remote_;
  if (writing && durable_ != durable) {
    // A pragma takes effect as it is prepared, so it cannot be one of the cached statements.
    author_ = {};
    if (sqlite3_exec(handle_, durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL", nullptr,
                     nullptr, nullptr) != SQLITE_OK)
      return fail(last_error());
    durable_ = durable;
  }
  // A reader that turns into a writer could not wait for the lock.
  return control({writing ? "BEGIN IMMEDIATE" : "BEGIN"});
}

Result<> SqliteConnection::commit() {
  TENON_CHECK(control({"COMMIT"}));
  // Listeners watch the file's time.
  if (std::exchange(posted_, false)) ::utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
  return {};
}

void SqliteConnection::abandon() {
  posted_ = false;
  if (in_transaction()) std::ignore = control({"ROLLBACK"});
}

}  // namespace tenon::db
