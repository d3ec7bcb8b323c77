// What the module is gathered from.
#pragma once

#include "tenon/contracts/audit.hpp"
#include "tenon/tenon.hpp"

namespace tenon::audit {

void add_tables(Module& module);
void add_calls(Module& module);
void add_changes(Module& module);
void add_entry_verbs(Module& module);

}  // namespace tenon::audit
