#pragma once

#include "tenon/module.hpp"

namespace tenon::auth {

void add_key_table(Module& module);
void add_key_verbs(Module& module);
void add_key_adapter(Module& module);

}  // namespace tenon::auth
