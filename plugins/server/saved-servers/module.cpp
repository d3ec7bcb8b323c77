#include "contexts.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::remotes::add_find_service(module);
  tenon::remotes::add_remote_verbs(module);
}
