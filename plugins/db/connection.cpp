#include "connection.hpp"

#include <cstring>

#include "tenon/support/file.hpp"

namespace tenon::db {
namespace {

constexpr std::size_t most_cached_statements = 128;
constexpr std::size_t most_result_bytes = std::size_t{48} << 20;

Json column_value(sqlite3_stmt* prepared, int column) {
  switch (sqlite3_column_type(prepared, column)) {
    case SQLITE_NULL:
      return nullptr;
    case SQLITE_INTEGER:
      return sqlite3_column_int64(prepared, column);
    case SQLITE_FLOAT:
      return sqlite3_column_double(prepared, column);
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

Result<std::unique_ptr<Connection>> Connection::open(const std::string& path) {
  std::unique_ptr<Connection> opened(new Connection);
  opened->path_ = path;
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
  const auto cancelled = [](void* self) {
    const Call* call = static_cast<Connection*>(self)->call_;
    return call != nullptr && call->cancelled() ? 1 : 0;
  };
  sqlite3_progress_handler(handle, 100'000, cancelled, opened.get());
  return opened;
}

Connection::~Connection() {
  cache_.clear();
  uncached_.reset();
  sqlite3_close(handle_);
}

int Connection::wait_for_lock(void* self, int tries) {
  constexpr int quick_tries = 100;
  constexpr int most_tries = quick_tries + 2000;  // Ten seconds.
  const Call* call = static_cast<Connection*>(self)->call_;
  if (tries >= most_tries || (call != nullptr && call->cancelled())) return 0;
  ::usleep(tries < quick_tries ? 200 : 5000);
  return 1;
}

int Connection::authorise(void* self, int action, const char* first, const char* second,
                          const char* /*database*/, const char* /*trigger*/) {
  const auto& connection = *static_cast<Connection*>(self);
  if (connection.author_ == Author::own) return SQLITE_OK;
  if (has(std::array{SQLITE_TRANSACTION, SQLITE_SAVEPOINT, SQLITE_ATTACH}, action)) return SQLITE_DENY;
  const auto name = [](const char* text) { return lower_case(text != nullptr ? text : ""); };
  return connection.reach_ == nullptr || within_reach(*connection.reach_, action, name(first), name(second))
             ? SQLITE_OK
             : SQLITE_DENY;
}

Error Connection::last_error() const {
  if (call_ != nullptr && call_->cancelled()) return call_->proceed().error();
  const std::string said = sqlite3_errmsg(handle_);
  const auto about_file = concat("the database ", path_, ": ", said);
  switch (sqlite3_errcode(handle_) & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      return {Code::db_busy, about_file, "Another process holds it. Try again."};
    case SQLITE_CONSTRAINT:
      return {Code::conflict, said, "Change the values, or the row that is there."};
    case SQLITE_AUTH:
      return {
          Code::forbidden, concat("this SQL is not allowed: ", said),
          "Use db.begin for a transaction. A confined module reaches only the tables of its own migrations."};
    case SQLITE_FULL:
      return {Code::unavailable, about_file, "Free some disk space."};
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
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

Result<sqlite3_stmt*> Connection::prepare(const std::string& sql, Author author, Reach* reach) {
  // They stay set while it runs, since SQLite prepares a statement again after a change of the schema.
  author_ = author;
  reach_ = reach;
  auto key = std::pair(author, sql);
  if (const auto known = cache_.find(key); reach == nullptr && known != cache_.end())
    return known->second.get();
  sqlite3_stmt* made = nullptr;
  const char* rest = nullptr;
  if (sqlite3_prepare_v2(handle_, sql.c_str(), -1, &made, &rest) != SQLITE_OK) return fail(last_error());
  uncached_.reset(made);
  if (made == nullptr ||
      !trim(std::string_view(sql).substr(static_cast<std::size_t>(rest - sql.data())), " \t\r\n;").empty())
    return fail(Code::validation, "SQL: there must be exactly one statement",
                "Give each its own item in the batch.");
  if (reach != nullptr) return made;
  if (cache_.size() >= most_cached_statements) cache_.clear();
  cache_.emplace(std::move(key), std::move(uncached_));
  return made;
}

Result<> Connection::bind(sqlite3_stmt* prepared, const std::vector<Json>& params) {
  // SQLite numbers named parameters as they appear, whatever their names.
  for (int place = 1; place <= sqlite3_bind_parameter_count(prepared); ++place) {
    const char* name = sqlite3_bind_parameter_name(prepared, place);
    const auto number = name != nullptr && name[0] == '$' ? std::strtoul(name + 1, nullptr, 10) : 0;
    if (number == 0 || number > params.size() || params[number - 1].is_structured()) {
      return fail(Code::validation,
                  concat("SQL: the parameter ", name != nullptr ? name : "?", " has no plain value"),
                  "Write $1, $2 and so on, and give null, a boolean, a number or a string for each.");
    }
    const Json& value = params[number - 1];
    int bound = SQLITE_OK;
    if (const auto* text = value.get_ptr<const std::string*>()) {
      bound = sqlite3_bind_text64(prepared, place, text->data(), text->size(), nullptr, SQLITE_UTF8);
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

Result<Rows> Connection::collect(sqlite3_stmt* prepared, const std::vector<Json>& params) {
  const auto rewind = [](sqlite3_stmt* used) {
    sqlite3_reset(used);
    sqlite3_clear_bindings(used);
  };
  const std::unique_ptr<sqlite3_stmt, decltype(rewind)> in_use(prepared);
  TENON_CHECK(bind(prepared, params));
  Rows found;
  const auto before = sqlite3_total_changes64(handle_);
  std::size_t bytes = 0;
  int stepped = sqlite3_step(prepared);
  for (; stepped == SQLITE_ROW; stepped = sqlite3_step(prepared)) {
    Row& row = found.rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(prepared); ++column) {
      const auto* text = row.emplace_back(column_value(prepared, column)).get_ptr<const std::string*>();
      bytes += 16 + (text != nullptr ? text->size() : 0);
    }
    if (bytes > most_result_bytes)
      return fail(Code::validation, "the rows come to more than 48 MiB", "Read them in parts, with LIMIT.");
  }
  if (stepped != SQLITE_DONE) return fail(last_error());
  if (sqlite3_total_changes64(handle_) != before)
    found.changes = static_cast<std::uint64_t>(sqlite3_changes64(handle_));
  return found;
}

Result<Rows> Connection::run(const Statement& statement) {
  TENON_TRY(prepared, prepare(statement.sql, Author::own, nullptr));
  return collect(prepared, statement.params);
}

Result<Rows> Connection::run_for(const Statement& statement, Reach* reach) {
  TENON_TRY(prepared, prepare(statement.sql, Author::other, reach));
  return collect(prepared, statement.params);
}

Result<bool> Connection::writes(const Statement& statement, Reach* reach) {
  TENON_TRY(prepared, prepare(statement.sql, Author::other, reach));
  return sqlite3_stmt_readonly(prepared) == 0;
}

Result<> Connection::run_script_for(const std::string& sql, Reach* reach) {
  author_ = Author::other;
  reach_ = reach;
  if (sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return fail(last_error());
  return {};
}

Result<> Connection::begin(bool writing, bool durable) {
  if (writing && durable_ != durable) {
    // A pragma takes effect as it is prepared, so it cannot be one of the cached statements.
    author_ = Author::own;
    if (sqlite3_exec(handle_, durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL", nullptr,
                     nullptr, nullptr) != SQLITE_OK)
      return fail(last_error());
    durable_ = durable;
  }
  // A reader that turns into a writer could not wait for the lock.
  TENON_CHECK(run({writing ? "BEGIN IMMEDIATE" : "BEGIN"}));
  return {};
}

void Connection::abandon() {
  call_ = nullptr;
  if (in_transaction()) std::ignore = run({"ROLLBACK"});
}

}  // namespace tenon::db
