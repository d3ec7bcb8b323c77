#include "postgres/driver.hpp"

#include "common/side_library.hpp"
#include "postgres/connection.hpp"
#include "tenon/support/file.hpp"

namespace tenon::db {
namespace {

using ConnectionOptions = std::map<std::string, std::string>;

/// The URL may replace them. Without the keepalives, a server that has vanished would be waited for for
/// hours.
constexpr std::array<std::pair<const char*, const char*>, 5> default_options{{{"connect_timeout", "5"},
                                                                              {"keepalives_idle", "10"},
                                                                              {"keepalives_interval", "5"},
                                                                              {"keepalives_count", "4"},
                                                                              {"tcp_user_timeout", "30000"}}};

class PostgresDriver final : public Driver {
 public:
  PostgresDriver(const Instance& instance, std::string url, std::chrono::milliseconds patience)
      : instance_(instance), url_(std::move(url)), patience_(patience) {}

  Dialect dialect() const override { return Dialect::postgres; }

  std::string name() const override {
    auto given = options().value_or(ConnectionOptions());
    return concat("postgres://", given["user"], given["user"].empty() ? "" : "@", given["host"],
                  given["port"].empty() ? "" : ":", given["port"], '/', given["dbname"]);
  }

  Result<std::unique_ptr<Connection>> open() const override {
    TENON_TRY(pq, library());
    TENON_TRY(given, options());
    given.insert(default_options.begin(), default_options.end());
    given.emplace("fallback_application_name", process_name_);
    given["client_encoding"] = "UTF8";
    std::vector<const char*> keys;
    std::vector<const char*> values;
    for (const auto& [key, value] : given) {
      keys.push_back(key.c_str());
      values.push_back(value.c_str());
    }
    keys.push_back(nullptr);
    values.push_back(nullptr);
    std::unique_ptr<PGconn, void (*)(PGconn*)> session(pq->connectdbParams(keys.data(), values.data(), 0),
                                                       pq->finish);
    if (pq->status(session.get()) != CONNECTION_OK) {
      const std::string said = one_line(pq->errorMessage(session.get()));
      const auto cause = concat("cannot connect to the database ", name(), ": ", said);
      if (contains(said, "too many") || contains(said, "connection slots"))
        return fail(Code::db_busy, cause, "Lower database.poolSize, or raise the server's max_connections.");
      return fail(Code::unavailable, cause,
                  "Check database.url, and that the server runs and has that database.");
    }
    if (const char* encoding = pq->parameterStatus(session.get(), "server_encoding");
        encoding == nullptr || std::string_view(encoding) != "UTF8") {
      return fail(Code::unavailable, concat("the database ", name(), " is not in UTF-8"),
                  "Create one with `createdb --encoding UTF8 --template template0`.");
    }
    auto connection = std::make_unique<PostgresConnection>(instance_, *pq, session.release(), name());
    TENON_CHECK(connection->configure(patience_));
    return connection;
  }

  Result<> back_up(Connection& /*connection*/, const std::string& file, Call& call) const override {
    const char* folders = std::getenv("PATH");
    const auto program = find_program("pg_dump", folders != nullptr ? folders : "");
    constexpr const char* hint =
        "Put a pg_dump on PATH that is as new as the server. Debian's is in postgresql-client.";
    if (!program) return fail(Code::unavailable, "pg_dump is not installed", hint);
    TENON_TRY(given, options());
    Launch launch{{*program, "--format=custom", "--no-password", "--file=" + file, "--dbname="},
                  current_environment()};
    for (const auto& [key, value] : given) {
      // Every user can read a command line.
      if (key == "password") launch.environment.insert(launch.environment.begin(), "PGPASSWORD=" + value);
      if (key.ends_with("password")) continue;
      std::string& words = launch.arguments.back().append(concat(key, "='"));
      for (const char letter : value)
        words.append(letter == '\'' || letter == '\\' ? "\\" : "").push_back(letter);
      words += "' ";
    }
    const Wakeup stop;
    const auto watch = call.on_cancel([&] { stop.raise(); });
    TENON_TRY(finished, run_process(std::move(launch), {.cancel = &stop}));
    TENON_CHECK(call.proceed());
    if (finished.status == 0) return {};
    return fail(Code::unavailable, std::string(trim(finished.err)),
                contains(finished.err, "version") ? hint : "Mend that, and try again.");
  }

 private:
  Result<const Libpq*> library() const {
    return load_side_library<Libpq>(instance_, "libdb_libpq.so", "tenon_libpq",
                                    "Install libpq 14 or newer, which is libpq5 on Debian.");
  }

  Result<ConnectionOptions> options() const {
    TENON_TRY(pq, library());
    // libpq's own message may quote the password.
    const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(
        pq->conninfoParse(url_.c_str(), nullptr), pq->conninfoFree);
    ConnectionOptions given;
    for (const auto* option = parsed.get(); option != nullptr && option->keyword != nullptr; ++option) {
      if (option->val != nullptr) given[option->keyword] = option->val;
    }
    // A password with a bare @ or / ends up in these, which messages show.
    const auto holds = [&](const char* key, const char* signs) {
      return given.contains(key) && given[key].find_first_of(signs, 1) != std::string::npos;
    };
    if (parsed && !holds("host", "@") && !holds("port", "@") && !holds("dbname", "@")) return given;
    return fail(
        Code::validation, "database.url is no valid URL of PostgreSQL",
        "Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with signs such as @, / and % percent-encoded.");
  }

  const Instance& instance_;
  const std::string url_;
  const std::chrono::milliseconds patience_;
  /// By which the jobs module finds the transactions of a worker that it has given up.
  const std::string process_name_ = "tenon " + random_token();
};

}  // namespace

std::unique_ptr<Driver> postgres_driver(const Instance& instance, std::string url,
                                        std::chrono::milliseconds patience) {
  return std::make_unique<PostgresDriver>(instance, std::move(url), patience);
}

}  // namespace tenon::db
