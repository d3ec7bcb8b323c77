#pragma once

#include "tenon/module.hpp"

namespace tenon::agent {

void add_run_services(Module& module);
void add_history_services(Module& module);
void add_roster_checks(Module& module);

}  // namespace tenon::agent
