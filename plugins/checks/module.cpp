#include "run_checks.hpp"

TENON_MODULE(module) {
  tenon::checks::add_run_checks(module);
}
