#include "contributions.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::vectors::add_services(module);
  tenon::vectors::add_verbs(module);
}
