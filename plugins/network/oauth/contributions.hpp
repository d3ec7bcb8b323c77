#pragma once

#include "tenon/module.hpp"

namespace tenon::oauth {

void add_services(Module& module);
void add_login_verb(Module& module);

}  // namespace tenon::oauth
