#include "tenon/tenon.hpp"
#include "verbs.hpp"

TENON_MODULE(module) {
  tenon::runs::add_run_verb(module);
  tenon::runs::add_chat_verb(module);
  tenon::runs::add_batch_verb(module);
  tenon::runs::add_history_verbs(module);
  tenon::runs::add_change_verbs(module);
  tenon::runs::add_agent_verbs(module);
  tenon::runs::add_approval_verbs(module);
}
