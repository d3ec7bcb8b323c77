#include "contributions.hpp"
#include "tables.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::jobs::add_tables(module);
  tenon::jobs::add_services(module);
  tenon::jobs::add_worker(module);
  tenon::jobs::add_unlocker(module);
  tenon::jobs::add_queue_verbs(module);
  tenon::jobs::add_schedule_verbs(module);
}
