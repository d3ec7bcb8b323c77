#pragma once

#include "tenon/tenon.hpp"

namespace tenon::sandbox {

void add_open_verb(Module& module);
void add_url_rule(Module& module);
void add_sh_verb(Module& module);
void add_shell_tool(Module& module);
void add_processes_verb(Module& module);
void add_run_service(Module& module);
void add_apart_service(Module& module);
void add_code_backend(Module& module);
void add_doctor_check(Module& module);

}  // namespace tenon::sandbox
