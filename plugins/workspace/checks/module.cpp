#include "doctor_check.hpp"
#include "run_checks.hpp"

TENON_MODULE(module) {
  tenon::checks::add_run_checks(module);
  tenon::checks::add_doctor_check(module);
}
