// What the module is gathered from.
#pragma once

#include "tenon/contracts/code.hpp"
#include "tenon/tenon.hpp"

namespace tenon::code {

Result<Ran> run_snippet(const Snippet& snippet, Call& call);

void add_tool(Module& module);
void add_containers(Module& module);
void add_hosting(Module& module);

}  // namespace tenon::code
