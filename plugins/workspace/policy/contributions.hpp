#pragma once

#include "tenon/tenon.hpp"

namespace tenon::policy {

void add_shell_guard(Module& module);
void add_patch_guard(Module& module);
void add_explain_verb(Module& module);

}  // namespace tenon::policy
