#pragma once

#include "tenon/module.hpp"

namespace tenon::http {

void add_smtp_service(Module& module);

}  // namespace tenon::http
