#include "contributions.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::kv::add_services(module);
  tenon::kv::add_verbs(module);
}
