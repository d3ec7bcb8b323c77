#pragma once

#include "tenon/tenon.hpp"

namespace tenon::network {

void add_services(Module& module);
void add_host_verbs(Module& module);
void add_doctor_check(Module& module);

}  // namespace tenon::network
