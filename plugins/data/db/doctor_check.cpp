// Tells `tenon doctor` and /health whether the database can be used, and whether a module is older than its
// tables.

#include "common/file_systems.hpp"
#include "common/health.hpp"
#include "common/side_library.hpp"
#include "contributions.hpp"
#include "database.hpp"
#include "migrations.hpp"
#include "tenon/contracts/doctor.hpp"

namespace tenon::db {
namespace {

Result<std::vector<doctor::Finding>> check_server(const Nothing& /*input*/, Call& call) {
  const Driver& driver = call.state<Database>().driver();
  // Opening SQLite's file would create it.
  if (driver.dialect() == Dialect::sqlite) {
    const auto type = network_file_system_at(driver.name());
    if (!type) return {};
    return std::vector{doctor::Finding{
        doctor::Health::warning,
        concat(driver.name(), " is on a network file system (", *type,
               "). WAL is unsafe there and is not used, so the database is slower, and only as safe as that "
               "file system's locks"),
        "Set database.url to a file on a local disk, or to PostgreSQL for several machines."}};
  }
  if (const auto opened = driver.open(); !opened)
    return std::vector{doctor::Finding{doctor::Health::failed, opened.error().message, opened.error().hint}};
  return std::vector{doctor::Finding{doctor::Health::ok, concat(driver.name(), " answers")}};
}

Result<std::vector<doctor::Finding>> check_libraries(const Nothing& /*input*/, Call& call) {
  const bool is_needed = call.state<Database>().driver().dialect() != Dialect::sqlite;
  std::vector<doctor::Finding> findings;
  for (const auto& [file, symbol] :
       {std::pair("libdb_libpq.so", "tenon_libpq"), std::pair("libdb_parser.so", "tenon_sql_parser")}) {
    const auto loaded = load_side_library<void>(call.instance(), file, symbol, "Install that library.");
    if (loaded) continue;
    findings.push_back({is_needed ? doctor::Health::failed : doctor::Health::warning,
                        concat("for PostgreSQL, ", loaded.error().message), loaded.error().hint});
  }
  return findings;
}

Result<std::vector<doctor::Finding>> check_versions(const Nothing& /*input*/, Call& call) {
  auto& database = call.state<Database>();
  // The other check tells of a server that does not answer.
  if (!database.exists() || !database.driver().open()) return {};
  TENON_TRY(connection, database.connect(call));
  TENON_TRY(versions, applied_versions(*connection));
  TENON_TRY(histories, all_histories(call));
  std::vector<doctor::Finding> findings;
  for (const auto& [module, applied] : versions) {
    const auto found = std::ranges::find(histories, module, &History::module);
    const History history = found != histories.end() ? *found : History{module};
    if (applied <= history.steps.size()) continue;
    // The tables of a module that is gone or off are in nobody's way.
    const Json info = call.call("verb", "module info", Json{{"name", module}}).value_or(Json());
    if (text_of(info, "state") != "booted") continue;
    const Error error = behind_database(history, applied);
    findings.push_back({doctor::Health::failed, error.message, error.hint});
  }
  return findings;
}

/// On a connection of its own, since a busy pool is no sickness.
Result<> check_health(const Nothing& /*input*/, Call& call) {
  auto& database = call.state<Database>();
  if (!database.exists()) return {};
  TENON_TRY(connection, database.open(&call));
  TENON_CHECK(applied_versions(*connection));
  return {};
}

}  // namespace

void add_doctor_check(Module& module) {
  module.contribute(std::string(server::health_kind), "database", check_health);
  module.contribute("doctorCheck", "database", check_server);
  module.contribute("doctorCheck", "libraries", check_libraries);
  module.contribute("doctorCheck", "migrations", check_versions);
}

}  // namespace tenon::db
