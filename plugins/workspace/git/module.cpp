#include "actions.hpp"
#include "repository.hpp"

TENON_MODULE(module) {
  using namespace tenon::git;
  module.state<WriteTurn>();
  module.state<KnownSites>();
  add_status(module);
  add_diff(module);
  add_log(module);
  add_show(module);
  add_branch(module);
  add_add(module);
  add_commit(module);
  add_restore(module);
  add_move(module);
  add_stash(module);
  tenon::git::add_doctor_check(module);
}
