#pragma once

#include "tenon/module.hpp"

namespace tenon::signatures {

void add_services(Module& module);
void add_verbs(Module& module);

}  // namespace tenon::signatures
