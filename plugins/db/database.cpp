#include "database.hpp"

#include "tenon/support/file.hpp"

namespace tenon::db {
namespace {

/// Of the two tables below.
constexpr int own_format = 1;
constexpr int application_id = 0x54656e6f;  // "Teno"
constexpr std::size_t most_idle_connections = 8;

constexpr std::array own_tables{
    "CREATE TABLE tenon_migrations (module TEXT PRIMARY KEY, version BIGINT NOT NULL)",
    "CREATE TABLE tenon_owners (name TEXT PRIMARY KEY, module TEXT NOT NULL)"};

/// Whether the database is still empty.
Result<bool> check_format(Connection& connection, const std::string& path) {
  TENON_TRY(found,
            connection.run({"SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                            "FROM pragma_application_id, pragma_user_version"}));
  const Row& facts = found.rows.at(0);
  if (facts[0] == 0 && facts[1] == 0 && facts[2] == 0) return true;
  if (facts[0] == application_id && facts[1] <= own_format) return false;
  if (facts[0] == application_id || facts[1] > own_format) {
    return fail(Code::conflict,
                concat("the database ", path, " was written by a newer Tenon, and is left untouched"),
                "Upgrade Tenon, or name another file in database.url.");
  }
  return fail(Code::conflict, concat("the database ", path, " is another program's, and is left untouched"),
              "Name another file in database.url.");
}

}  // namespace

Result<> Database::add_to(Instance& instance) {
  constexpr std::string_view scheme = "sqlite:";
  const auto url = text_of(instance.setting("database"), "url");
  if (!url.empty() && (!url.starts_with(scheme) || !url.substr(scheme.size()).starts_with('/'))) {
    return fail(Code::validation, "database.url names no SQLite file",
                "Write sqlite:/ABSOLUTE/PATH, or leave it out for the default.");
  }
  instance.emplace<Database>(
      url.empty() ? (instance.host_folder("state") / concat(instance.name(), ".sqlite")).native()
                  : std::filesystem::path(url.substr(scheme.size())).lexically_normal().native());
  return {};
}

Result<> Database::make_ready(Connection& connection) const {
  TENON_TRY(empty, check_format(connection, path_));
  // The change to WAL does not wait for a lock, so of several first starts some must try again.
  auto logging = connection.run({"PRAGMA journal_mode = WAL"});
  for (int tries = 0; !logging && logging.error().code == Code::db_busy && tries < 500; ++tries) {
    ::usleep(10'000);
    logging = connection.run({"PRAGMA journal_mode = WAL"});
  }
  TENON_CHECK(logging);
  if (!empty) return {};
  TENON_CHECK(connection.begin(true, false));
  TENON_TRY(still_empty, check_format(connection, path_));
  if (still_empty) {
    for (const char* table : own_tables) TENON_CHECK(connection.run({table}));
    TENON_CHECK(connection.run({concat("PRAGMA application_id = ", application_id)}));
    TENON_CHECK(connection.run({concat("PRAGMA user_version = ", own_format)}));
  }
  TENON_CHECK(connection.run({"COMMIT"}));
  return {};
}

Result<std::shared_ptr<Connection>> Database::connect(const Call& call) {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) {
    // Created without opening it: closing any descriptor of the file would drop SQLite's locks.
    if (std::error_code ignored; !ready_ && ::access(path_.c_str(), F_OK) != 0) {
      std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), ignored);
      if (::mknod(path_.c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST)
        return fail(system_error("create", path_));
    }
    TENON_TRY(opened, Connection::open(path_));
    if (!ready_) TENON_CHECK(make_ready(*opened));
    ready_ = true;
    idle_.push_back(std::move(opened));
  }
  Connection* taken = idle_.back().release();
  idle_.pop_back();
  taken->serve(&call);
  return std::shared_ptr<Connection>(taken, [this](Connection* used) {
    std::unique_ptr<Connection> returned(used);
    returned->abandon();
    const std::scoped_lock returning(mutex_);
    if (idle_.size() < most_idle_connections && !returned->in_transaction())
      idle_.push_back(std::move(returned));
  });
}

}  // namespace tenon::db
