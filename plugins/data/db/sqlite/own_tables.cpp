// The file's format, and the notices, which SQLite does not have itself.

#include <sys/inotify.h>

#include "sqlite/connection.hpp"

namespace tenon::db {
namespace {

constexpr int application_id = 0x54656e6f;  // "Teno"

constexpr std::array sqlite_tables{
    "CREATE TABLE IF NOT EXISTS tenon_migrations (module TEXT PRIMARY KEY, version BIGINT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS tenon_owners (name TEXT PRIMARY KEY, module TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS tenon_journal (module TEXT NOT NULL, stream TEXT NOT NULL, seq BIGINT NOT "
    "NULL, "
    "time BIGINT NOT NULL, type TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (module, stream, seq))",
    "CREATE TABLE IF NOT EXISTS tenon_notices (number INTEGER PRIMARY KEY, channel TEXT NOT NULL, payload "
    "TEXT NOT NULL)"};

}  // namespace

/// 0 while the database is empty.
Result<int> SqliteConnection::format() {
  Row facts;
  TENON_CHECK(scan({"SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                    "FROM pragma_application_id, pragma_user_version"},
                   [&](Row row) -> Result<> {
                     facts = std::move(row);
                     return {};
                   }));
  if (facts.at(1) > own_format) return fail(newer_format(path_));
  if (facts[0] == application_id || (facts[0] == 0 && facts[1] == 0 && facts[2] == 0))
    return facts[1].get<int>();
  return fail(Code::conflict, concat("the database ", path_, " is another program's, and is left untouched"),
              "Name another file in database.url.");
}

Result<> SqliteConnection::make_ready() {
  TENON_TRY(found, format());
  const char* mode = is_remote_ ? "PRAGMA journal_mode = DELETE" : "PRAGMA journal_mode = WAL";
  // The change does not wait for a lock, so of several first starts some must try again.
  auto logging = control({mode});
  for (int tries = 0; !logging && logging.error().code == Code::db_busy && tries < 500; ++tries) {
    ::usleep(10'000);
    logging = control({mode});
  }
  TENON_CHECK(logging);
  if (found == own_format) return {};
  TENON_CHECK(start(true, false));
  TENON_CHECK(format());
  for (const char* table : sqlite_tables) TENON_CHECK(control({table}));
  TENON_CHECK(control({concat("PRAGMA application_id = ", application_id)}));
  TENON_CHECK(control({concat("PRAGMA user_version = ", own_format)}));
  return commit();
}

Result<Names> SqliteConnection::relations() {
  return names(
      {"SELECT lower(name) FROM sqlite_master WHERE type IN ('table', 'view') AND "
       "substr(name, 1, 7) <> 'sqlite_'"});
}

Result<> SqliteConnection::post(const Notice& notice) {
  posted_ = true;
  TENON_CHECK(control({"INSERT INTO tenon_notices VALUES (NULL, $1, $2)", {notice.channel, notice.payload}}));
  return control(
      {"DELETE FROM tenon_notices WHERE number <= $1", {sqlite3_last_insert_rowid(handle_) - 1000}});
}

Result<int> SqliteConnection::start_listening() {
  // Without a watch, as past the user's limit of them, the listener still looks once a second.
  bell_ = Descriptor(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  ::inotify_add_watch(bell_.get(), path_.c_str(), IN_ATTRIB);
  TENON_TRY(last, run({"SELECT coalesce(max(number), 0) FROM tenon_notices"}));
  last_notice_ = last.rows.at(0).at(0);
  return bell_.get();
}

Result<bool> SqliteConnection::take_notices(std::vector<Notice>& notices) {
  std::array<char, 4096> rings{};
  while (::read(bell_.get(), rings.data(), rings.size()) > 0) {
  }
  TENON_TRY(found,
            run({"SELECT number, channel, payload FROM tenon_notices WHERE number > $1 ORDER BY number",
                 {last_notice_}}));
  const bool whole = found.rows.empty() || found.rows[0][0] == last_notice_ + 1;
  for (const Row& row : found.rows) {
    last_notice_ = row[0];
    notices.push_back({row[1], row[2]});
  }
  return whole;
}

}  // namespace tenon::db
