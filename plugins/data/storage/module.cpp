#include "contributions.hpp"
#include "stores/stores.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  module.init(tenon::storage::Stores::add_to);
  tenon::storage::add_object_services(module);
  tenon::storage::add_presigning(module);
  tenon::storage::add_verbs(module);
}
