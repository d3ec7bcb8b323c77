#include "contributions.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  tenon::model::add_services(module);
  tenon::model::add_list_verb(module);
  tenon::model::add_script_provider(module);
  tenon::model::add_replay_provider(module);
}
