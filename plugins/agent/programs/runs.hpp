// Starting and resuming a program.
#pragma once

#include "runner.hpp"

namespace tenon::programs {

Result<Outcome> start_program(const Start& wanted, const std::string& id, Call& call);
Result<Outcome> resume_program(const std::string& id, const Consent& consent, Call& call);

void add_services(Module& module);
void add_verbs(Module& module);

}  // namespace tenon::programs
