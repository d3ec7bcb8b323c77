#include "services/services.hpp"
#include "sessions.hpp"

TENON_MODULE(module) {
  module.state<tenon::workspace::Sessions>();
  tenon::workspace::add_session_services(module);
  tenon::workspace::add_reading_services(module);
  tenon::workspace::add_changing_services(module);
  tenon::workspace::add_sandbox_services(module);
  tenon::workspace::add_undo_services(module);
  tenon::workspace::add_path_judge(module);
  tenon::workspace::add_worker_gate(module);
}
