#pragma once

#include "tenon/tenon.hpp"

namespace tenon::authoring {

void add_new_verb(Module& module);
void add_build_verb(Module& module);
void add_check_verb(Module& module);
void add_dev_verb(Module& module);

}  // namespace tenon::authoring
