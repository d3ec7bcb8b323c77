#pragma once

#include "tenon/tenon.hpp"

namespace tenon::git {

/// An agent is not told again what it has just said.
inline bool is_for_an_agent(const Call& call) {
  return call.info().caller.audience == Audience::agent;
}

void add_status(Module& module);
void add_diff(Module& module);
void add_log(Module& module);
void add_show(Module& module);
void add_branch(Module& module);
void add_add(Module& module);
void add_commit(Module& module);
void add_restore(Module& module);
void add_move(Module& module);
void add_stash(Module& module);
void add_doctor_check(Module& module);

}  // namespace tenon::git
