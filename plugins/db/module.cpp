#include "services.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::db::add_services(module);
}
