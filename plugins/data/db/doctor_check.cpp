// Tells `tenon doctor` whether PostgreSQL can be reached, and whether a module is older than its tables.

#include "contributions.hpp"
#include "database.hpp"
#include "migrations.hpp"
#include "tenon/contracts/doctor.hpp"

namespace tenon::db {
namespace {

Result<std::vector<doctor::Finding>> check_server(const Nothing& /*input*/, Call& call) {
  const Driver& driver = call.state<Database>().driver();
  // Opening SQLite's file would create it.
  if (driver.dialect() == Dialect::sqlite) return {};
  if (const auto opened = driver.open(); !opened)
    return std::vector{doctor::Finding{doctor::Health::failed, opened.error().message, opened.error().hint}};
  return std::vector{doctor::Finding{doctor::Health::ok, concat(driver.name(), " answers")}};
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

}  // namespace

void add_doctor_check(Module& module) {
  module.contribute("doctorCheck", "database", check_server);
  module.contribute("doctorCheck", "migrations", check_versions);
}

}  // namespace tenon::db
