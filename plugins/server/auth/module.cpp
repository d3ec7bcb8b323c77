#include "contributions.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::auth::add_key_table(module);
  tenon::auth::add_key_verbs(module);
  tenon::auth::add_key_adapter(module);
}
