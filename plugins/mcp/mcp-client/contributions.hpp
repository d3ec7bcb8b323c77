// What the module is gathered from.
#pragma once

#include "tenon/tenon.hpp"

namespace tenon::mcp {

void add_mounts(Module& module);
void add_trials(Module& module);
void add_allow_verb(Module& module);
void add_call_verb(Module& module);
void add_doctor_check(Module& module);

}  // namespace tenon::mcp
