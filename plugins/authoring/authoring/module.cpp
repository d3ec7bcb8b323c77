#include "verbs.hpp"

TENON_MODULE(module) {
  using namespace tenon::authoring;
  add_new_verb(module);
  add_build_verb(module);
  add_check_verb(module);
  add_dev_verb(module);
}
