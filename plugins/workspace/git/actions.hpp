#pragma once

#include "tenon/tenon.hpp"

namespace tenon::git {

void add_status(Module& module);
void add_diff(Module& module);
void add_log(Module& module);
void add_show(Module& module);
void add_branch(Module& module);
void add_add(Module& module);
void add_commit(Module& module);

}  // namespace tenon::git
