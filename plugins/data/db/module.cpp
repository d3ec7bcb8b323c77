#include "contributions.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::db::add_batch_services(module);
  tenon::db::add_notice_services(module);
  tenon::db::add_journal_services(module);
  tenon::db::add_schema_verbs(module);
  tenon::db::add_backup_verb(module);
  tenon::db::add_copy_verb(module);
  tenon::db::add_vetting(module);
  tenon::db::add_doctor_check(module);
}
