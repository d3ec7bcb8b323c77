#pragma once

#include "tenon/tenon.hpp"

namespace tenon::workspace {

void add_session_services(Module& module);
void add_reading_services(Module& module);
void add_changing_services(Module& module);
void add_sandbox_services(Module& module);
void add_undo_services(Module& module);
void add_path_judge(Module& module);
void add_worker_gate(Module& module);

}  // namespace tenon::workspace
