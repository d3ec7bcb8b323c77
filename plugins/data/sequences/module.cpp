#include "contributions.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::sequences::add_services(module);
  tenon::sequences::add_verbs(module);
}
