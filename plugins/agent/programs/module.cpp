#include "runs.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::programs::add_tables(module);
  tenon::programs::add_services(module);
  tenon::programs::add_verbs(module);
}
