#pragma once

#include "tenon/module.hpp"

namespace tenon::db {

void add_services(Module& module);

}  // namespace tenon::db
