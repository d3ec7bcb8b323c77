#include "contributions.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::signatures::add_services(module);
  tenon::signatures::add_verbs(module);
}
