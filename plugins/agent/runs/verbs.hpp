#pragma once

#include "tenon/module.hpp"

namespace tenon::runs {

void add_run_verb(Module& module);
void add_chat_verb(Module& module);
void add_acp_verb(Module& module);
void add_batch_verb(Module& module);
void add_history_verbs(Module& module);
void add_change_verbs(Module& module);
void add_agent_verbs(Module& module);
void add_approval_verbs(Module& module);

}  // namespace tenon::runs
