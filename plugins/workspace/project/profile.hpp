// `project profile`: the verb, the tool, the service and the section of AGENTS.md.
#pragma once

#include "tenon/tenon.hpp"

namespace tenon::project {

void add_profile(Module& module);

}  // namespace tenon::project
