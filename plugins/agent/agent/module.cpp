#include "journal/tables.hpp"
#include "loop/validation.hpp"
#include "services.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::agent::add_tables(module);
  tenon::agent::add_run_services(module);
  tenon::agent::add_baseline(module);
  tenon::agent::add_history_services(module);
  tenon::agent::add_roster_checks(module);
}
