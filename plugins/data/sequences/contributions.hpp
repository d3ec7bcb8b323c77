#pragma once

#include "tenon/contracts/sequences.hpp"
#include "tenon/module.hpp"

namespace tenon::sequences {

Result<Drawn> draw(const Draw& wanted, Call& call);

void add_services(Module& module);
void add_verbs(Module& module);

}  // namespace tenon::sequences
