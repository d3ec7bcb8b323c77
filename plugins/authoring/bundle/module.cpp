#include "verbs/verbs.hpp"

TENON_MODULE(module) {
  using namespace tenon::bundle;
  add_pack(module);
  add_keygen(module);
  add_sign(module);
  add_trust(module);
  add_verify(module);
  add_install(module);
  add_list(module);
  add_remove(module);
  add_rollback(module);
  add_lock(module);
  add_sources(module);
  add_export(module);
}
