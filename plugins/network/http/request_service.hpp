#pragma once

#include "tenon/tenon.hpp"

namespace tenon::http {

void add_request_service(Module& module);

}  // namespace tenon::http
