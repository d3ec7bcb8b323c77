// Tells `tenon doctor` whether PostgreSQL can be reached.

#include "contributions.hpp"
#include "database.hpp"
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

}  // namespace

void add_doctor_check(Module& module) {
  module.contribute("doctorCheck", "database", check_server);
}

}  // namespace tenon::db
