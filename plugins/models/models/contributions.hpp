#pragma once

#include "tenon/module.hpp"

namespace tenon::model {

void add_services(Module& module);
void add_list_verb(Module& module);
void add_script_provider(Module& module);
void add_replay_provider(Module& module);

}  // namespace tenon::model
